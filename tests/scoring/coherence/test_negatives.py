from dialog_latent.corpora.dialog import Dialog, Turn
from dialog_latent.scoring.coherence.negatives import contrasts
from dialog_latent.scoring.coherence.spelling import words


def dialog(number, speakers="ABAB"):
    texts = [f"Turn {index} of talk {number} is this." for index in range(len(speakers) - 1)]
    return Dialog(tuple(map(Turn, [*texts, "Thanks."], speakers)))


def test_each_kind_is_what_its_name_says():
    dialogs = [dialog(number) for number in range(6)]
    made = contrasts(dialogs, 100, seed=0)
    assert len(made) == 18 and made == contrasts(dialogs, 100, seed=0)
    assert len({kind for each in made for kind, _ in each.unfitting}) == 6
    for context, [reply], unfitting in made:
        own = [turn.text for turn in dialogs[int(words(context[0])[4])].turns]
        false = dict(unfitting)
        assert reply == own[len(context)] and reply not in false.values()
        assert false.get("wrong role") == [*own, None][len(context) + 1]
        assert false.get("generic", "Thanks.") == "Thanks."
        assert false["shared words"] not in own[:-1]
        assert sorted(words(false.get("shuffled words", reply))) == sorted(words(reply))


def test_a_third_speaker_or_a_second_line_is_no_wrong_role():
    made = contrasts([dialog(0, "ABCA"), dialog(1, "AAA"), dialog(2, "ABB")], 100, seed=0)
    assert made and not any("wrong role" in dict(each.unfitting) for each in made)


def test_only_replies_to_learn_are_true_ones():
    turns = Turn("Help.", "user"), Turn("With what?", "agent"), Turn("This.", "user", learn=False)
    example = Dialog((Turn("One.", "A"), Turn("Two.", "B")), (Turn("Three.", "A"),))
    made = contrasts([Dialog(turns), example], 100, seed=0)
    assert sorted(each.fitting for each in made) == [["Three."], ["With what?"]]
