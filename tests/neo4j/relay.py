"""A relay on loopback in front of the test server, which can reset connections as a firewall does."""

import select
import socket
import socketserver
import struct
import threading
from contextlib import contextmanager, suppress

import neo4j


@contextmanager
def relay(server, replacing=(b"", b"")):
    """`replacing` holds two texts of one length, of which the second stands for the first in each answer."""
    with Relay(server, replacing) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield running
        finally:
            running.shutdown()


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, server, replacing):
        super().__init__(("127.0.0.1", 0), None)
        self.server, self.replacing = server, replacing
        self.resets = self.doomed = self.after_messages = 0

    def driver(self):
        auth = (self.server.username, self.server.password)
        return neo4j.GraphDatabase.driver(f"bolt://127.0.0.1:{self.server_address[1]}", auth=auth)

    def reset(self, also_the_next=0, after_messages=0):
        """Reset each open connection when it is next used, and some new ones after their first messages."""
        self.resets, self.doomed, self.after_messages = self.resets + 1, also_the_next, after_messages

    def finish_request(self, client, _):
        resets, messages = self.resets, self.after_messages if self.doomed > 0 else float("inf")
        self.doomed -= 1
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        with client, socket.create_connection(("127.0.0.1", self.server.port)) as server, suppress(OSError):
            while messages:
                sender = select.select([client, server], [], [])[0][0]
                if not (data := sender.recv(1 << 16)) or resets != self.resets:
                    return
                (server if sender is client else client).sendall(data.replace(*self.replacing))
                messages -= sender is server
