"""The frozen backbone: ViT-S/16 (Dosovitskiy et al.), trained on ImageNet-21k by Steiner et al."""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from heurika.errors import HeurikaError

NAME = "timm/vit_small_patch16_224.augreg_in21k"
REVISION = "e92009a28e352478c6e975418e05faa03b337559"  # a head fits only the weights that it was trained on
WIDTH, LAYERS, HEADS, PATCH, GRID = 384, 12, 6, 16, 14
BATCH = 16  # larger ones fall out of a processor's cache


class Backbone:
    """It is written out because timm, which published the weights, needs torchvision."""

    def __init__(self, weights: dict[str, Tensor]) -> None:
        self._weights = weights

    @torch.no_grad()
    def features(self, images: Tensor, side: int) -> Tensor:
        """(N, 3, rows, columns) from 0 to 1, enlarged to `side` pixels, give (N, WIDTH)."""
        like = self._weights["cls_token"]
        tokens = []
        for batch in torch.split(images, BATCH):
            large = functional.interpolate(batch.to(like.device), size=side, mode="bicubic").clamp(0, 1)
            tokens.append(self._class_token((2 * large - 1).to(like.dtype)))
        return torch.cat(tokens).to(images)

    def _class_token(self, images: Tensor) -> Tensor:
        tokens = self._embed(images)
        for layer in range(LAYERS):
            block = f"blocks.{layer}"
            mixed = self._linear(f"{block}.attn.qkv", self._norm(f"{block}.norm1", tokens))
            queries, keys, values = torch.unflatten(mixed, 2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
            if layer == LAYERS - 1:  # nothing reads the other tokens again
                tokens, queries = tokens[:, :1], queries[:, :, :1]
            attended = functional.scaled_dot_product_attention(queries, keys, values)
            tokens = tokens + self._linear(f"{block}.attn.proj", attended.transpose(1, 2).flatten(2))
            hidden = self._linear(f"{block}.mlp.fc1", self._norm(f"{block}.norm2", tokens))
            tokens = tokens + self._linear(f"{block}.mlp.fc2", functional.gelu(hidden))
        return self._norm("norm", tokens[:, 0])

    def _embed(self, images: Tensor) -> Tensor:
        patches = functional.conv2d(images, *self._pair("patch_embed.proj"), stride=PATCH)
        first, rest = torch.split(self._weights["pos_embed"], [1, GRID * GRID], dim=1)
        grid = rest.float().transpose(1, 2).reshape(1, WIDTH, GRID, GRID)
        patches += functional.interpolate(grid, size=patches.shape[-1], mode="bicubic").to(patches)
        start = (self._weights["cls_token"] + first).expand(len(images), -1, -1)
        return torch.cat([start, patches.flatten(2).transpose(1, 2)], dim=1)

    def _linear(self, name: str, tokens: Tensor) -> Tensor:
        return functional.linear(tokens, *self._pair(name))

    def _norm(self, name: str, tokens: Tensor) -> Tensor:
        return functional.layer_norm(tokens, (WIDTH,), *self._pair(name), eps=1e-6)

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]


@cache
def load_backbone(device: str = "cpu", dtype: torch.dtype = torch.float32) -> Backbone:
    """The first call on a machine downloads 120 MB into Hugging Face's cache."""
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    try:
        path = hf_hub_download(NAME, "model.safetensors", revision=REVISION)
    except OSError as error:
        cause = str(error).splitlines()[0].rstrip(".")
        raise HeurikaError(
            f"Cannot get {NAME} from Hugging Face: {cause:.200}. It is needed once; check the connection."
        ) from None
    return Backbone({name: tensor.to(device, dtype) for name, tensor in load_file(path).items()})
