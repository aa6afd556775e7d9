"""The Jobs page's microphone, with Chromium's own recorder and a file in place of the device."""

import pytest
from patchright.sync_api import expect, sync_playwright

from tests.mcp_server.console.browsing import check_accessibility, press, shows
from tests.support.programs import chromium
from tests.support.servers import unbrowse
from tests.support.speech import TASK, local_whisper, samples_of, says, wav
from tests.support.visitors import Visitor

SECONDS_OF_AUDIO = 6


@pytest.fixture(scope="module")
def own_server(tmp_path_factory, shared_model):
    with unbrowse(tmp_path_factory.mktemp("voice") / "home", **shared_model.settings(), **local_whisper()) as server:
        yield server


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    (file := tmp_path_factory.mktemp("microphone") / "task.wav").write_bytes(wav(bytes(44_100) + samples_of(TASK)))
    arguments = [
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={file}%noloop",
    ]
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium(), args=arguments)


def test_a_spoken_task_is_filled_in_for_the_person_to_check(owner, server):
    owner.context.grant_permissions(["microphone"])
    check_accessibility(owner, f"{server.console}/jobs")
    task = owner.get_by_role("textbox", name="Task")
    task.fill("On rail.test:")
    owner.keyboard.press("Tab")
    owner.keyboard.press("Enter")
    shows(owner, "Listening")
    owner.wait_for_timeout(SECONDS_OF_AUDIO * 1000)  # the device plays in real time
    with owner.expect_request("**/voice/transcribe") as sent:
        press(owner, "Stop recording")
    shows(owner, "Check the task")
    assert sent.value.headers["content-type"].startswith("audio/webm")
    typed, _, heard = task.input_value().partition(": ")
    assert typed == "On rail.test" and says(heard), heard
    expect(task).to_be_focused()
    assert server.http("GET", "/jobs").json() == []


def test_a_refused_microphone_is_explained(owner, server):
    owner.context.grant_permissions([])
    owner.goto(f"{server.console}/jobs")
    press(owner, "Speak the task")
    shows(owner, "Allow this page to use the microphone")


def test_there_is_no_button_without_an_engine(agent):
    with Visitor() as person:
        page = person.enter(agent).get(f"{agent.console}/jobs").text
    assert "Start the job" in page and "Speak the task" not in page
