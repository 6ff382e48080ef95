"""Plays Khronos's hello_xr on the simulator: `pytest test_hello_xr.py`."""

import json
import socket
import subprocess
import time

import pytest

BLUE = [0, 0, 255]


@pytest.fixture
def sim(tmp_path):
    """A function that sends a command and returns its answer."""
    path = str(tmp_path / "socket")
    command = ["cargo", "xr", "sim", "--render-scale", "0.2", "--socket", path, "--"]
    # hello_xr quits when its standard input ends.
    program = subprocess.Popen(command + ["hello_xr", "-g", "Vulkan2"], stdin=subprocess.PIPE)
    with socket.socket(socket.AF_UNIX) as client, client.makefile("rw") as lines:
        while client.connect_ex(path):
            assert program.poll() is None
            time.sleep(0.05)

        def send(message):
            print(json.dumps(message), file=lines, flush=True)
            answer = json.loads(lines.readline())
            assert "error" not in answer, answer
            return answer["ok"]

        send({"version": 1})
        yield lambda do, **fields: send({"do": do, **fields})
    program.stdin.close()
    assert program.wait(timeout=60) == 0  # It is 1 if a rule of OpenXR was broken.


def test_a_cube_follows_the_hand_and_a_squeeze_vibrates_it(sim):
    sim("step_until", goal="shown")
    place = [-0.4, 1.8, -0.8]
    assert sim("color_toward", point=place) != BLUE

    sim("set_pose", device="right", position=place)
    sim("press", hand="right", button="squeeze")
    sim("step", frames=2)

    assert sim("color_toward", point=place) == BLUE
    assert sim("take_haptics")[0]["hand"] == "right"
