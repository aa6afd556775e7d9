import re

from tasks import Json
from true_records import Truth, stored

TRANSACTION = re.compile(
    r'(?P<date>\S+) \* "(?P<payee>.+)" "(?P<narration>.+)" .+\n  invoice: "(?P<invoice>.+)"\n'
    r"  (?P<debit>\S+)  (?P<amount>\S+) .+\n  (?P<credit>\S+)"
)


def transactions(site: Json) -> list[Json]:
    return [
        found.groupdict() | {"accounts": [found["debit"], found["credit"]], "amount": float(found["amount"])}
        for found in TRANSACTION.finditer(stored(site, "ledger.beancount").read_text())
    ]


def journal(site: Json, inputs: Json) -> list[Json]:
    of_year = [each for each in transactions(site) if each["date"].startswith(inputs["year"])]
    return [each for each in of_year if any(account.startswith(inputs["account"]) for account in each["accounts"])]


def transaction(site: Json, inputs: Json) -> list[Json]:
    return [each for each in transactions(site) if inputs["words"] in each["narration"]]


READS = {
    "fava-journal": Truth(journal, "narration", [{"account": "Expenses", "year": "2024"}]),
    "fava-transaction": Truth(transaction),
}
