"""Sends profiles to a server of its own, prints the plan for each, and writes the first one's tree as SVG."""

import json
import subprocess
import sys
from pathlib import Path

import stalltree

*profiles, picture = sys.argv[1:]
command = [sys.executable, "-m", "stalltree", "serve", "--listen", "127.0.0.1:0"]
with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
    try:
        address = next(event["address"] for event in map(json.loads, server.stderr) if event["event"] == "serving")
        with stalltree.Client(address) as client:
            answers = [client.diagnose(stalltree.read(profile)) for profile in profiles]
    finally:
        server.terminate()

for profile, answer in zip(profiles, answers, strict=True):
    whole = answer.summary if answer.HasField("summary") else answer.diagnoses[0]
    print(f"\n{profile} ({answer.diagnoses[0].hardware})\n{whole.verdict}\nPlan, with the speedup so far:")
    for number, step in enumerate(whole.plan, 1):
        gain = f"{step.speedup:.2f}x ({step.speedup_low:.2f}x to {step.speedup_high:.2f}x)"
        print(f"  {number}. {step.title}: {gain}, then {step.then}")

Path(picture).write_bytes(stalltree.export(answers[0], "svg"))
print(f"\nWrote {picture}")
