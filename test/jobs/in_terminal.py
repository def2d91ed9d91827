"""Runs a command in a terminal. Its first argument lists pairs: text to wait for, and keys to press."""

import fcntl
import json
import os
import pty
import struct
import sys
import termios

steps = json.loads(sys.argv[1])
pid, terminal = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    os.execv(sys.argv[2], sys.argv[2:])

screen = b""
try:
    while chunk := os.read(terminal, 4096):
        screen += chunk
        if steps and steps[0][0].encode() in screen:
            os.write(terminal, steps.pop(0)[1].encode())
except OSError:  # On Linux, this is how a terminal ends.
    pass
sys.stdout.buffer.write(screen)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
