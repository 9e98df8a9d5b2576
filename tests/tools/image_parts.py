"""Image files, and tiny transformers models with made-up weights, for the tests of the image tools."""

import asyncio
import base64
import io
from pathlib import Path

import numpy as np
import pydicom
from PIL import Image

from expert_router.core.staging import NumberedEvidence
from expert_router.knowledge.ontology.sources import Sources
from expert_router.knowledge.ranker.base import load_knowledge
from expert_router.memory.aids import Aids
from expert_router.tools.images import image_tools
from expert_router.tools.tool import ToolScope

SIZE = {"height": 32, "width": 32}
TINY = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
SEEING = TINY | {"image_size": 32, "patch_size": 8}
WORDS = ["<unk>", "<pad>", "<image>", "what", "pneumothorax", "describe", "<end>"]


def knowledge():
    return load_knowledge(Sources.packaged())


def tool(name, **options):
    given = {job: str(source) for job, source in options.items()}
    return {one.name: one for one in image_tools(given, knowledge())}[f"image_{name}"]


def scope_of(*images):
    evidence = [NumberedEvidence(id=f"E{n}", stage=1, image=str(image)) for n, image in enumerate(images, 1)]
    return ToolScope(evidence, Aids())


def call(one, file, **arguments):
    return asyncio.run(one.run(one.arguments(**{"image": "E1"} | arguments), scope_of(file)))


def pixels_of(address):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))))


def saved(path, pixels, **settings):
    Image.fromarray(pixels).save(path, **settings)
    return path


def dicom(path, pixels, colours="MONOCHROME2", **header):
    data = pydicom.dcmread(Path(__file__).parent.parent / "cases" / "inputs" / "chest.dcm")
    data.set_pixel_data(pixels, colours, pixels.itemsize * 8)
    data.update(header)
    data.save_as(path)
    return path


def _saved(folder, *parts):
    for part in parts:
        part.save_pretrained(folder)
    return folder


def _processor(channels=3):
    from transformers import ViTImageProcessorPil

    return ViTImageProcessorPil(size=SIZE, image_mean=[0.5] * channels, image_std=[0.5] * channels)


def _tokenizer():
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import PreTrainedTokenizerFast

    words = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    return PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="<pad>", model_max_length=16, extra_special_tokens=["<image>"]
    )


def _fix(layer, bias):
    layer.weight.data.zero_()
    layer.bias.data[:] = layer.bias.new_tensor(bias)


def classifier(folder, logits, channels=3, **settings):
    """It gives these logits, by label, for any image."""
    from transformers import ViTConfig, ViTForImageClassification

    config = ViTConfig(**SEEING, num_channels=channels, id2label=dict(enumerate(logits)), **settings)
    model = ViTForImageClassification(config)
    _fix(model.classifier, list(logits.values()))
    return _saved(folder, model, _processor(channels))


def random_classifier(folder):
    """Its scores depend on the image."""
    import torch
    from transformers import ViTConfig, ViTForImageClassification

    torch.manual_seed(0)
    config = ViTConfig(**SEEING, num_labels=5, initializer_range=0.5)
    return _saved(folder, ViTForImageClassification(config), _processor())


def backbone(folder):
    from transformers import ViTConfig, ViTModel

    return _saved(folder, ViTModel(ViTConfig(**SEEING)), _processor())


def _text_and_vision():
    text = TINY | {"vocab_size": len(WORDS), "max_position_embeddings": 16}
    return {
        "text_config": text | {"bos_token_id": 0, "eos_token_id": 6},
        "vision_config": SEEING,
        "projection_dim": 8,
    }


def caption_matcher(folder):
    import torch
    from transformers import CLIPConfig, CLIPModel, CLIPProcessor

    torch.manual_seed(0)
    return _saved(
        folder, CLIPModel(CLIPConfig(**_text_and_vision())), CLIPProcessor(_processor(), _tokenizer())
    )


def detector(folder, label, logit):
    """Each of its two boxes is the upper right quarter."""
    from transformers import YolosConfig, YolosForObjectDetection, YolosImageProcessorPil

    config = YolosConfig(**TINY, image_size=[32, 32], num_detection_tokens=2, id2label={0: label})
    model = YolosForObjectDetection(config)
    _fix(model.class_labels_classifier.layers[-1], [logit, 0])
    _fix(model.bbox_predictor.layers[-1], [np.log(3), -np.log(3), 0, 0])
    return _saved(folder, model, YolosImageProcessorPil(size=SIZE))


def phrase_detector(folder):
    """It finds anything in each of its 16 patches."""
    from transformers import OwlViTConfig, OwlViTForObjectDetection, OwlViTImageProcessorPil, OwlViTProcessor

    model = OwlViTForObjectDetection(OwlViTConfig(**_text_and_vision()))
    _fix(model.class_head.logit_shift, [5])
    _fix(model.class_head.logit_scale, [0])
    _fix(model.box_head.dense2, [0] * 4)
    return _saved(folder, model, OwlViTProcessor(OwlViTImageProcessorPil(size=SIZE), _tokenizer()))


def segmenter(folder, labels):
    """Its last label is whatever is bright, and the others whatever is dark."""
    import torch
    from transformers import SegformerConfig, SegformerForSemanticSegmentation

    stage = {"depths": [1], "sr_ratios": [1], "patch_sizes": [1], "strides": [1], "num_attention_heads": [1]}
    config = SegformerConfig(
        **stage, num_encoder_blocks=1, hidden_sizes=[2], mlp_ratios=[1], decoder_hidden_size=1,
        id2label=dict(enumerate(labels)),
    )  # fmt: skip
    model = SegformerForSemanticSegmentation(config)
    for name, layer in model.named_modules():
        if isinstance(layer, torch.nn.Linear | torch.nn.Conv2d):
            layer.weight.data.zero_()
            if "decode_head" in name or "patch_embeddings" in name:
                layer.weight.data[-1, -1] = 1
    model.decode_head.classifier.bias.data[-1] = -0.5
    return _saved(folder, model, _processor())


def answerer(folder):
    """A vision-language model that answers "what" with "pneumothorax", and else says "describe" for ever."""
    import torch
    from transformers import LlavaConfig, LlavaForConditionalGeneration, LlavaProcessor

    text = TINY | {"model_type": "llama", "vocab_size": len(WORDS), "eos_token_id": 6, "pad_token_id": 1}
    config = LlavaConfig(
        vision_config=SEEING | {"model_type": "clip_vision_model"}, text_config=text, image_token_index=2
    )
    model = LlavaForConditionalGeneration(config)
    for layer in model.model.language_model.layers.modules():
        if isinstance(layer, torch.nn.Linear):
            layer.weight.data.zero_()
    model.get_input_embeddings().weight.data = torch.eye(len(WORDS), 8)
    model.lm_head.weight.data.zero_()
    for word, following in {"what": "pneumothorax", "pneumothorax": "<pad>", "<unk>": "describe"}.items():
        model.lm_head.weight.data[WORDS.index(following), WORDS.index(word)] = 1
    model.lm_head.weight.data[WORDS.index("describe"), WORDS.index("describe")] = 1
    model.generation_config.eos_token_id = WORDS.index("<pad>")
    processor = LlavaProcessor(
        _processor(),
        _tokenizer(),
        patch_size=8,
        chat_template="<image> {{ messages[0].content[1].text }}",
    )
    return _saved(folder, model, processor)


def captioner(folder):
    """It says "pneumothorax" of any image."""
    from transformers import BertConfig, VisionEncoderDecoderConfig, VisionEncoderDecoderModel, ViTConfig

    config = VisionEncoderDecoderConfig.from_encoder_decoder_configs(
        ViTConfig(**SEEING), BertConfig(**TINY, vocab_size=len(WORDS))
    )
    model, word = VisionEncoderDecoderModel(config), WORDS.index("pneumothorax")
    model.decoder.cls.predictions.bias.data[word] = 100
    model.generation_config.update(decoder_start_token_id=1, eos_token_id=word)
    return _saved(folder, model, _processor(), _tokenizer())
