"""What a tester starts in place of the solver. It hands its pipes to the slot, which runs the real one.

So the solver is measured and limited alone, its standard error stays apart from the tester's, and the
two still talk directly. This runs as a bare script, and starts in a few milliseconds.
"""

import _socket
import os
import sys

if __name__ == "__main__":
    slot = _socket.socket(_socket.AF_UNIX)
    slot.connect(sys.argv[1])
    pipes = b"".join(fd.to_bytes(4, sys.byteorder) for fd in (0, 1))
    arguments = b"\0".join(map(os.fsencode, sys.argv[1:]))
    slot.sendmsg([arguments], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, pipes)])
    os.close(0)
    os.close(1)
    os._exit((slot.recv(1) or b"\1")[0])
