"""Where rooms are served. The server and its middleware need these before any route does."""

SOCKET_PATH = "/ws/collab"
NODE_ROOMS_PATH = "/node/rooms"
