# From the top of the checkout: docker build -f docker/Dockerfile -t graphcomm .
FROM python:3.13-slim AS build
COPY pyproject.toml README.md LICENSE /source/
COPY graphcomm /source/graphcomm
COPY cypher /source/cypher
COPY docker /source/docker
RUN sh /source/docker/install.sh /source /opt/graphcomm

FROM python:3.13-slim
COPY --from=build /opt/graphcomm /opt/graphcomm
ENV PATH=/opt/graphcomm/bin:$PATH
# A number, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
WORKDIR /jobs
ENTRYPOINT ["entrypoint.sh"]
CMD ["--help"]
