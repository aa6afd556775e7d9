import email
import email.policy

from apps.roundcube import FOLDERS
from tasks import Json
from true_records import Truth, collapsed, stored

DERIVED = ["roundcube.db/session/*", "roundcube.db/cache*", "temp/*"]


def messages(site: Json, folder: str, words: str) -> list[Json]:
    files = stored(site, f"{folder}/cur").iterdir()
    return [
        {
            "sender": each["From"].addresses[0].display_name,
            "date": each["Date"].datetime.date().isoformat(),
            "subject": str(each["Subject"]),
            "text": collapsed(each.get_content()),
        }
        for each in (email.message_from_bytes(file.read_bytes(), policy=email.policy.default) for file in files)
        if words in each["Subject"]
    ]


def search(site: Json, inputs: Json) -> list[Json]:
    return messages(site, f"mail/.{FOLDERS[inputs['folder']]}", inputs["words"])


def message(site: Json, inputs: Json) -> list[Json]:
    return messages(site, "mail", inputs["subject"])


READS = {"roundcube-message": Truth(message), "roundcube-search": Truth(search, "subject")}
