import pytest

from dialog_latent.predictors.reply import ReplyPredictor

LEFT, RIGHT = ".conversation:first-child", ".conversation:nth-child(2)"


@pytest.fixture
def page(browser, address):
    browser.open(address)
    yield browser
    assert not browser.seen("Runtime.exceptionThrown")
    requests = [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")]
    assert requests and all(url.startswith((address, "data:")) for url in requests)


@pytest.fixture
def heard(monkeypatch):
    """What the models are asked. Their replies are markup."""
    requests = []

    def predict(self, inputs):
        requests.append(inputs)
        return {"responses": [f"<b>{inputs['seed']}.{n}</b>" for n in range(10)]}

    monkeypatch.setattr(ReplyPredictor, "predict_json", predict)
    return requests


def change(field, value):
    return f"$('{field}').value = '{value}'; $('{field}').dispatchEvent(new Event('change'))"


def test_two_models_side_by_side_and_interpolation(page, worker):
    page.say("How are you?")
    replies = worker.models["first"].predictors["reply"].reply("How are you?")
    assert page.texts("h2") == ["first", "first-2"]
    assert page.texts(f"{LEFT} .candidates button") == replies
    assert page.texts(f"{RIGHT} .turns li") == ["How are you?", replies[0]]

    page.act("$('#show-interpolation').click(); $('#from').value = 'Hi'; $('#to').value = 'Bye'")
    page.act("$('#go').click()")
    sentences = worker.models["first"].predictors["sentence"].interpolate("Hi", "Bye", 9)
    assert page.texts("#path li") == sentences
    assert not page.seen("Log.entryAdded")


def test_picking_settings_and_reset(page, heard):
    page.act(change("#other", ""))
    page.say("<i>one</i>")
    page.act("$('.candidates button:nth-child(3)').click()")
    page.say("two")
    page.act(change("#diversity", 2))
    page.act(change("#seed", 5))
    assert heard[-1] == {"context": ["<i>one</i>", "<b>0.2</b>", "two"], "diversity": 2, "seed": 5}
    assert page.texts(".turns li")[-1] == "<b>5.0</b>" and not page.texts("main b, main i")

    page.act(change("#other", "first-2"))
    assert page.texts(f"{RIGHT} .you") == ["<i>one</i>", "two"]
    page.act("$('#reset').click()")
    assert not page.texts(".turns li")


def test_a_refused_message_is_kept_and_explained(page, heard):
    page.act(change("#seed", 0.5))
    page.say("Hello.")
    assert "whole number" in page.texts("#error:not([hidden])")[0]
    assert page.value("document.getElementById('message').value") == "Hello."


def test_having_no_reply_is_explained(page, monkeypatch):
    monkeypatch.setattr(ReplyPredictor, "predict_json", lambda *_: {"responses": []})
    page.say("Hello.")
    assert "has no reply" in page.texts("#error:not([hidden])")[0] and not page.texts(".turns li")


def test_another_visitor_starts_afresh(page, address, heard):
    page.say("A secret.")
    page.open(address)
    page.say("Hello.")
    assert heard[-1]["context"] == ["Hello."] and page.texts(f"{LEFT} .you") == ["Hello."]
