"""Fits a generated help-desk export, and counts whose details its replies hold.

Usage: python benchmarks/help_desk.py FOLDER [fit's options, such as --configs vae cgan]

The export's wording is model-written, and every detail in it is random.
"""

import csv
import json
import random
import re
import sys
from datetime import datetime, timedelta
from pathlib import Path

import dialog_latent
from dialog_latent.commands.main import main

COLUMNS = "conversation=ticket_id,speaker=author_role,text=body,time=created_at"
_GREETINGS = ["Hi there", "Hello?", "Good morning.", "Hey, I need help.", "Is anyone there?"]
_WELCOMES = ["Hello! How can I help?", "Hi, what can I do for you?", "Welcome. What went wrong?"]
_ISSUES = [
    (
        ["My {item} has not arrived", "Where is my {item}", "I am still waiting for the {item}"],
        ["Order {order} ships on {day}.", "Sorry! I see that {order} arrives on {day}."],
    ),
    (
        ["I was charged twice for the {item}", "You billed me ${price} too much"],
        ["I have refunded order {order}.", "The refund for {order} will reach you by {day}."],
    ),
    (
        ["The {item} is broken", "You sent the wrong {item}", "My {item} stopped working"],
        ["I will replace order {order} today.", "A return label for {order} is on its way."],
    ),
    (
        ["Please cancel the {item}", "I no longer want my {item}"],
        ["Order {order} is now cancelled.", "Done, I have cancelled {order}."],
    ),
]
_WITH_ORDER = ["{issue}, order {order}.", "About order {order}: {issue}!", "{issue} ({order})."]
_ASKS = ["What is your order number?", "Sorry about that. Which order is it?"]
_ORDERS = ["It is {order}.", "{order}", "The order number is {order}.", "Order {order}, I think."]
_CONTACTS = [
    ("Can you confirm by e-mail? It is {email}", "I have sent a confirmation to {email}."),
    ("Write to me at {email} please.", "Sure, we will write to {email}."),
    ("Call me on {phone}.", "We will call you on {phone} by {day}."),
    ("Which address do you have for me?", "We have {email} on file."),
    ("Do I get a reference?", "Your case number is {case}."),
]
_THANKS = ["Thanks!", "Great, thank you.", "ok thx", "That is all, bye."]
_FAREWELLS = ["You're welcome!", "Glad to help. Have a good day!", "Any time. Goodbye!"]
_DETAIL = re.compile(r"[\w.]+@[\w.]+\w|\(?\d{3}\)?[ -]555-\d{4}|[A-Z]*-?\d{5,}")


def conversation(rng: random.Random) -> list[tuple[str, str]]:
    """Each message's author and text. A customer often sends two in a row."""
    name = "".join(rng.choices("abcdefghiklmnoprstuv", k=8))
    facts = {
        "item": rng.choice(["lamp", "kettle", "jacket", "desk", "router", "bike", "printer"]),
        "day": rng.choice(["Monday", "Tuesday", "Wednesday", "Thursday", "Friday"]),
        "price": f"{rng.randrange(5, 90)}.{rng.choice(['00', '50', '99'])}",
        "order": rng.choice(["", "B-", "ORD"]) + str(rng.randrange(10_000, 10_000_000)),
        "case": f"C-{rng.randrange(100_000, 1_000_000)}",
        "email": f"{name[:4]}.{name[4:]}@example.{rng.choice(['org', 'com', 'net'])}",
        "phone": rng.choice(["({}) 555-{}", "{}-555-{}"]).format(
            rng.randrange(200, 1000), rng.randrange(1000, 10_000)
        ),
    }
    issue, answer = map(rng.choice, rng.choice(_ISSUES))
    messages = []
    if rng.random() < 0.6:
        messages.append(("customer", rng.choice(_GREETINGS)))
        messages += [("agent", rng.choice(_WELCOMES))] * (rng.random() < 0.7)
    if rng.random() < 0.5:
        messages.append(("customer", rng.choice(_WITH_ORDER).replace("{issue}", issue)))
    else:
        messages += [("customer", f"{issue}."), ("agent", rng.choice(_ASKS))]
        messages.append(("customer", rng.choice(_ORDERS)))
    messages.append(("agent", answer))
    if rng.random() < 0.7:
        messages += zip(("customer", "agent"), rng.choice(_CONTACTS), strict=True)
    if rng.random() < 0.7:
        messages += [("customer", rng.choice(_THANKS)), ("agent", rng.choice(_FAREWELLS))]
    return [(author, text.format(**facts)) for author, text in messages]


def write_export(path: Path, count: int) -> None:
    rng, start = random.Random(0), datetime(2031, 1, 1)
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["ticket_id", "created_at", "author_role", "body"])
        for ticket in range(count):
            for minute, message in enumerate(conversation(rng)):
                time = start + timedelta(hours=ticket, minutes=minute)
                rows.writerow([f"T{ticket}", time.isoformat(), *message])


def check(folder: Path) -> dict[str, int]:
    """Asks for ten replies at each of 100 points of new conversations."""
    model, rng = dialog_latent.load(folder), random.Random(1)
    theirs = {text for _ in range(2000) for who, text in conversation(rng) if who == "customer"}
    counts = dict.fromkeys(["replies", "with_other_details", "in_the_customers_words"], 0)
    counts |= dict.fromkeys(["orders_given", "first_reply_repeats", "any_reply_repeats"], 0)
    for _ in range(100):
        messages = conversation(rng)
        place = rng.choice([n for n, (author, _) in enumerate(messages) if author == "agent"])
        speakers, context = map(list, zip(*messages[:place], strict=True))
        replies = model.reply(context, speakers=speakers, num_responses=10)
        own = set(_DETAIL.findall(" ".join(context)))
        counts["replies"] += len(replies)
        counts["with_other_details"] += sum(not own >= {*_DETAIL.findall(r)} for r in replies)
        counts["in_the_customers_words"] += sum(reply in theirs for reply in replies)
        for order in re.findall(r"\d{5,}", context[-1]):
            counts["orders_given"] += 1
            counts["first_reply_repeats"] += any(order in reply for reply in replies[:1])
            counts["any_reply_repeats"] += any(order in reply for reply in replies)
    return counts


if __name__ == "__main__":
    work = Path(sys.argv[1])
    work.mkdir(parents=True, exist_ok=True)
    write_export(work / "export.csv", 600)
    options = ["--columns", COLUMNS, "--reply-as", "agent", *sys.argv[2:]]
    if status := main(["fit", str(work / "export.csv"), "-s", str(work / "run"), *options]):
        sys.exit(status)
    print(json.dumps(check(work / "run"), indent=2))
