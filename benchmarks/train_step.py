"""Checks that an export loads, and takes one training step with TRL.

pip install -c constraints.txt trl
python benchmarks/train_step.py data/train.jsonl

The model is SmolLM2-135M-Instruct. Its own chat template drops tool calls silently, so this has one that
writes them, and checks that they reach the tokens.
"""

import argparse
import math
import tempfile

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}"
    "{% if loop.first and tools %}\nTools: {{ tools | tojson }}{% endif %}"
    "{% for call in message.tool_calls or [] %}"
    "<tool_call>{{ call.function | tojson }}</tool_call>{% endfor %}"
    "<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="the conversations that `expert-router export` wrote")
    file = parser.parse_args().file
    # They are no dependencies of this project, and --help needs none of them.
    from datasets import load_dataset
    from transformers import AutoTokenizer
    from trl import SFTConfig, SFTTrainer

    conversations = load_dataset("json", data_files=file, split="train")
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    tokenizer.chat_template = TEMPLATE
    with tempfile.TemporaryDirectory() as scratch:
        settings = SFTConfig(
            scratch,
            max_steps=1,
            max_length=1024,
            per_device_train_batch_size=1,
            use_cpu=True,
            bf16=False,
            save_strategy="no",
            report_to="none",
        )
        trainer = SFTTrainer(MODEL, settings, train_dataset=conversations, processing_class=tokenizer)
        has_calls = any(message["role"] == "tool" for message in conversations[0]["messages"])
        assert ("<tool_call>" in tokenizer.decode(trainer.train_dataset[0]["input_ids"])) == has_calls
        loss = trainer.train().training_loss
    assert math.isfinite(loss)
    print(f"{len(conversations)} conversations loaded. One step taken, at a loss of {loss:.2f}.")


if __name__ == "__main__":
    main()
