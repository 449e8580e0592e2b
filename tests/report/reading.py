import base64
import gzip
import json

import lxml.html


def report_data(path):
    """The tables that a report holds for its scripts."""
    packed = lxml.html.fromstring(path.read_bytes()).get_element_by_id("data").text
    return json.loads(gzip.decompress(base64.b64decode(packed)))
