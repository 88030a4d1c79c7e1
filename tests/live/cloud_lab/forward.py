"""A TCP relay on loopback: forward.py FROM_PORT TO_PORT. It gives the lab a wire to cut."""

import asyncio
import contextlib
import socket
import sys

LOOPBACK = "127.0.0.1"


def listen(port):
    return socket.create_server((LOOPBACK, port))


def serve(routes):
    """Relay each listening socket of `routes` to its port, for ever."""

    async def serve_all():
        await asyncio.gather(*(_serve(listener, port) for listener, port in routes.items()))

    asyncio.run(serve_all())


async def _serve(listener, port):
    async def relay(client_reader, client_writer):
        with contextlib.suppress(ConnectionError), contextlib.closing(client_writer):
            reader, writer = await asyncio.open_connection(LOOPBACK, port)
            await asyncio.gather(_copy(client_reader, writer), _copy(reader, client_writer))

    server = await asyncio.start_server(relay, sock=listener)
    await server.serve_forever()


async def _copy(reader, writer):
    with contextlib.suppress(ConnectionError), contextlib.closing(writer):
        while chunk := await reader.read(2**16):
            writer.write(chunk)
            await writer.drain()


if __name__ == "__main__":
    from_port, to_port = map(int, sys.argv[1:])
    serve({listen(from_port): to_port})
