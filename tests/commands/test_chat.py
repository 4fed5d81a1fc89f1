import io

import pytest

import dialog_latent
from dialog_latent.commands.main import main
from dialog_latent.predictors.reply import ReplyPredictor


@pytest.fixture
def chat(cgan_archive, monkeypatch, capsys):
    def talk(*lines, options=()):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
        capsys.readouterr()
        assert main(["chat", str(cgan_archive), *options]) == 0
        out, err = capsys.readouterr()
        return out.splitlines(), err.splitlines()

    return talk


@pytest.fixture
def heard(monkeypatch):
    """What the model is asked. Its replies are numbered."""
    calls = []

    def reply(self, context, **options):
        calls.append((context, options))
        return [f"reply {len(calls)}.{n}" for n in (1, 2)]

    monkeypatch.setattr(ReplyPredictor, "reply", reply)
    return calls


def test_replies_are_the_predictors(chat, cgan_archive):
    out, _ = chat("How are you?", "", "/more", options=["--seed", "3"])
    replies = dialog_latent.load(cgan_archive).reply("How are you?", seed=3)
    assert out == [f"bot> {replies[0]}", *(f"{n:4} {text}" for n, text in enumerate(replies, 1))]


def test_picking_reseeding_and_resetting(chat, heard):
    out, _ = chat("a", "/pick 2", "b", "/seed 7", "/history", "/reset", "c", "/quit", "unread")
    assert [(context, options["seed"]) for context, options in heard] == [
        (["a"], None),
        (["a", "reply 1.2", "b"], None),
        (["a", "reply 1.2", "b"], 7),
        (["c"], 7),
    ]
    assert out[-6:-2] == ["you> a", "bot> reply 1.2", "you> b", "bot> reply 3.1"]


def test_mistakes_do_not_end_the_chat(chat, heard):
    out, err = chat("/more", "/seed x", "/diversity nan", "/what", "a", "/pick 0", "b")
    assert len(err) == 4 and all(line.startswith("error: ") for line in err)
    assert out[0].startswith("/more") and out[-1] == "bot> reply 2.1"
    assert heard[-1][1]["diversity"] is None


def test_control_codes_do_not_reach_the_terminal(chat, monkeypatch):
    monkeypatch.setattr(ReplyPredictor, "reply", lambda *_, **__: ["\x1b[2Jhi\x07"])
    assert chat("a")[0] == ["bot> [2Jhi"]


def test_refusals(vae_archive, cgan_archive, capsys):
    assert main(["chat", str(vae_archive)]) == 1
    assert "cannot reply" in capsys.readouterr().err
    assert main(["chat", str(cgan_archive), "--num-responses", "0"]) == 1
    assert "num_responses must be from 1" in capsys.readouterr().err


def test_a_turn_that_gets_no_reply_does_not_end_the_chat(chat, monkeypatch):
    monkeypatch.setattr(ReplyPredictor, "reply", lambda *_, **__: [])
    out, err = chat("a", "/history")
    assert out == ["Nothing has been said."] and "the conversation lacks" in err[0]
