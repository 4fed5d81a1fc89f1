from dialog_latent.dataset_readers.dialog_reader import CustomReader
from dialog_latent.models.finishing import Generated, finished_replies
from dialog_latent.models.reply_options import ReplyOptions


def replies(context, drafts, count):
    """From a model whose replies are `drafts`, best first, and then the last one again."""

    def generate(examples, options):
        own = [[min(draw, len(drafts) - 1)] for draw in range(options.num_responses)]
        return Generated(own * len(examples))

    examples = [CustomReader(placeholders=True).text_to_instance(context)["examples"]]
    options = ReplyOptions(num_responses=count)
    (found,) = finished_replies(generate, lambda ids: drafts[ids[0]], examples, options, True)
    return [reply.text for reply in found]


def test_a_reply_that_cannot_be_filled_gives_way_to_another():
    drafts = ["Mail <email_1>.", "<id_1> is sent.", "Try 555-0142.", "A <unk>.", "Wait.", "No."]
    context = ["I ordered 70311.", "And?", "Where is it?"]
    assert replies(context, drafts, 2) == ["70311 is sent.", "Wait."]
    assert replies(["Where is it?"], drafts, 3) == ["Wait.", "No.", "No."]
    assert replies(["Where is it?"], drafts[:2], 3) == []
