"""Writes results folders whose verdicts are made up, for tests of what reads them."""

import hashlib
import json

HOSTILE = "<script>document.title='x'</script> & \"q\" 'r' ]]> --> \x1b[2J\ufffe"


def device(name, **fields):
    return {"name": name, "type": "gpu", "platform": "Test", "driver_version": "1.0", **fields}


def check(seed, status="pass", on="gpu", **fields):
    line = f"convert src=2x8 seed={seed}"
    return {
        "id": "convert-" + hashlib.sha256(line.encode()).hexdigest()[:12],
        "case": line,
        "device": on,
        "variant": "direct",
        "build": "generic",
        "status": status,
        "max_ulp": 0,
        "budget_used": 0.0,
        "hash": "0" * 16,
        **({} if status == "pass" else {"reason": "it went wrong"}),
        **fields,
    }


def write_folder(folder, checks, **fields):
    """`checks` may be a generator. `fields` replace those of run.json."""
    folder.mkdir()
    totals = {}
    with open(folder / "results.jsonl", "w", encoding="utf-8") as results:
        for one in checks:
            totals[one["status"]] = totals.get(one["status"], 0) + 1
            print(json.dumps(one), file=results)
    run = {
        "format": 1,
        "version": "1.0.0",
        "command": ["opcert", "run", "--level", "full"],
        "seed": 1,
        "level": "full",
        "filtered": False,
        "shard": 1,
        "shards": 1,
        "selection": "0" * 16,
        "planned": sum(totals.values()),
        "complete": True,
        "devices": [device("gpu")],
        "broken_drivers": [],
        "variants": {"convert": {"direct": []}},
        "totals": totals,
        **fields,
    }
    (folder / "run.json").write_text(json.dumps(run), encoding="utf-8")
