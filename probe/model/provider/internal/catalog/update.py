#!/usr/bin/env python3
"""Writes models.tsv anew from the price list in LiteLLM's newest release, which pip fetches. It installs and runs none of it."""
import datetime
import json
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

Entry = dict[str, Any]
COLUMNS = ["model", "input", "output", "cache_read", "cache_write", "long_above", "long_input", "long_output", "long_cache_read",
           "long_cache_write", "batch_share", "regional", "window", "output_limit", "retires"]
# Each of our providers, with LiteLLM's names for it and the models that it can call. The first name's entry wins.
PROVIDERS = {
    "openai": (["openai"], ""),
    "azure": (["azure"], "^[^/]*$"),
    "anthropic": (["anthropic"], ""),
    "gemini": (["gemini"], ""),
    "openrouter": (["openrouter"], ""),
    "bedrock": (["bedrock_converse", "bedrock"], r"^[^/]*anthropic\.claude[^/]*$"),
    "vertex": (["vertex_ai", "vertex_ai-anthropic_models", "vertex_ai-language-models"], "^(claude|gemini)-"),
}
RATES = ["input_cost_per_token", "output_cost_per_token", "cache_read_input_token_cost", "cache_creation_input_token_cost"]


def spelt(number: float | None, scale: float = 1) -> str:
    return "" if number is None else f"{number * scale:.10g}"


def row(entry: Entry) -> list[str] | None:
    """None for a model whose price the columns cannot hold, since a wrong price is worse than none."""
    tiers = [m for key in entry if (m := re.fullmatch(r"input_cost_per_token(_above_(\d+)k_tokens)", key))]
    if not entry.get(RATES[0]) or not entry.get(RATES[1]) or len(tiers) > 1 or "tiered_pricing" in entry:
        return None
    long = [""] * 5
    if tiers:
        long = [tiers[0][2] + "000"] + [spelt(entry.get(rate + tiers[0][1], entry[rate] if rate == RATES[1] else None), 1e6) for rate in RATES]
    batch = entry.get("input_cost_per_token_batches")
    return [*(spelt(entry.get(rate), 1e6) for rate in RATES), *long, spelt(batch and min(batch / entry[RATES[0]], 1)),
            spelt(entry.get("regional_endpoint_uplift_multiplier") or entry.get("regional_processing_uplift_multiplier_eu")),
            spelt(entry.get("max_input_tokens")), spelt(entry.get("max_output_tokens")), entry.get("deprecation_date", "")]


def table(listed: dict[str, Entry]) -> dict[str, list[str]]:
    rows: dict[str, list[str]] = {}
    for provider, (names, callable_models) in PROVIDERS.items():
        for name in names:
            for key, entry in listed.items():
                model = re.sub(r"^(azure|gemini|openrouter|bedrock|vertex_ai)/", "", key)
                is_ours = entry.get("litellm_provider") == name and entry.get("mode") in ("chat", "responses")
                if is_ours and re.search(callable_models, model) and (cells := row(entry)):
                    rows.setdefault(f"{provider}/{model}", cells)
    return rows


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--only-binary", ":all:", "-d", folder, "litellm"], check=True)
        (wheel,) = Path(folder).glob("*.whl")
        with zipfile.ZipFile(wheel) as archive:
            listed = json.loads(archive.read("litellm/model_prices_and_context_window_backup.json"))
    source = f"LiteLLM {wheel.name.split('-')[1]} (Copyright (c) 2023 Berri AI, MIT licence)"
    lines = [f"# {datetime.date.today()}: made by update.py from {source}. US dollars for a million tokens.", "\t".join(COLUMNS)]
    lines += ["\t".join([model, *cells]) for model, cells in sorted(table(listed).items())]
    Path(__file__).with_name("models.tsv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
