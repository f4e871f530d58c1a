"""A state transformer that runs once, and 25 unit and 10 market queries that attend to it and to each other.

Tiles are many and simple, so they pass through a narrow tower, and enter the transformer as four quadrants.
A unit's query then points at single tiles.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from heurika.contests.farm.learnt.features import (
    FARM_FEATURES,
    FIRST_SLOT,
    FIRST_UNIT,
    ONE,
    SLOT_FEATURES,
    TILE_FEATURES,
    TILE_ONE,
    UNIT_FEATURES,
)
from heurika.contests.farm.orders import SLOTS, UNIT_SLOTS, WALK
from heurika.contests.farm.rules import DISTANCE, MARKET_ORDERS, QUADRANT, QUADRANTS, TILES
from heurika.policies.environment import Observation
from heurika.policies.network.attention import Attention, Layout, layout_of
from heurika.policies.network.encoders import Encoded
from heurika.policies.network.heads import silent
from heurika.policies.settings import Architecture
from heurika.policies.spec import Spec

TILE_WIDTH = 32
SHARPNESS = 3.0  # of the queries and the pointer, which must grow large to copy a teacher that never wavers


class Network(nn.Module):
    distances: Tensor
    quadrants: Tensor

    def __init__(self, spec: Spec, architecture: Architecture) -> None:
        super().__init__()
        width, heads = architecture.width, architecture.heads
        hidden = 2 * width
        self.read_farm = nn.Linear(FARM_FEATURES, 3 * hidden + TILE_WIDTH)  # a part for each sort of token
        self.read_tiles = nn.Linear(TILE_FEATURES - 1, TILE_WIDTH, bias=False)
        self.read_slots = nn.Linear(SLOT_FEATURES, hidden, bias=False)
        self.read_units = nn.Linear(UNIT_FEATURES - 1 + TILE_FEATURES - 1, hidden, bias=False)
        self.products = nn.Parameter(torch.randn(MARKET_ORDERS, hidden) / 2)
        self.farm, self.slots, self.units = (_tower(hidden, width) for _ in range(3))
        self.tiles = nn.Sequential(nn.ReLU(), nn.Linear(TILE_WIDTH, TILE_WIDTH), nn.ReLU())
        self.fields = nn.Linear(TILE_WIDTH, width)

        self.state_layers = nn.ModuleList(Attention(width, heads) for _ in range(architecture.layers))
        slot_layers = range(architecture.slot_layers or 0)
        self.slot_layers = nn.ModuleList(Attention(width, heads, reads=True) for _ in slot_layers)
        self.state_norm, self.slot_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.point = silent(width, TILE_WIDTH + 2)
        self.critic = nn.Sequential(nn.Linear(FIRST_UNIT, width), _tower(width, width), nn.ReLU())

        self.register_buffer("distances", torch.tensor(DISTANCE).float(), persistent=False)
        shares = torch.eye(len(QUADRANTS))[QUADRANT].T * len(QUADRANTS) / TILES
        self.register_buffer("quadrants", shares.contiguous(), persistent=False)

    def absorb(self, seen: Observation) -> None:
        """The features come scaled."""

    def forward(self, seen: Observation) -> Encoded:
        features, facts = seen.features.float() / ONE, seen.entities[..., 1:].float() / TILE_ONE
        shared = self.read_farm(features[:, None, :FARM_FEATURES])
        for_farm, for_slots, for_units, for_tiles = shared.split(self.products.shape[1], 2)

        tiles = self.tiles(self.read_tiles(facts) + for_tiles)
        slots = features[:, FIRST_SLOT:FIRST_UNIT].unflatten(1, (MARKET_ORDERS, SLOT_FEATURES))
        market = self.slots(self.read_slots(slots) + for_slots + self.products)
        state = torch.cat([market, self.farm(for_farm), self.fields(self.quadrants @ tiles)], 1)
        whole = Layout(torch.ones_like(state[..., 0], dtype=torch.bool))
        for layer in self.state_layers:
            state = layer(state, whole)

        count = _units_present(seen.active)
        units = features[:, FIRST_UNIT:].unflatten(1, (UNIT_SLOTS, UNIT_FEATURES))[:, :count]
        at = units[..., 0].long().clamp(0, TILES - 1)
        underfoot = facts.gather(1, at[..., None].expand(-1, -1, facts.shape[2]))
        crew = self.units(self.read_units(torch.cat([units[..., 1:], underfoot], 2)) + for_units)

        layout = layout_of(torch.cat([seen.active[:, :count], seen.active[:, UNIT_SLOTS:]], 1))
        queries = layout.pack(torch.cat([crew, state[:, :MARKET_ORDERS]], 1))
        state = self.state_norm(state)
        for layer in self.slot_layers:
            queries = layer(queries, layout, (state, whole))
        queries = layout.unpack(SHARPNESS * self.slot_norm(queries))
        crew, market = queries[:, :count], queries[:, count:]

        walks = self._walks(crew, at, tiles, seen.entities[..., 0])
        queries = torch.cat([pad(crew, (0, 0, 0, UNIT_SLOTS - count)), market], 1)
        logits = pad(walks, (WALK, 0, 0, SLOTS - count))
        # The value has a tower of its own, so that its errors cannot disturb the policy.
        return Encoded(state[:, MARKET_ORDERS], queries, None, self.critic(features[:, :FIRST_UNIT]), logits)

    def _walks(self, crew: Tensor, at: Tensor, tiles: Tensor, nearest: Tensor) -> Tensor:
        """[batch, unit, tile]. A query says what it looks for, and how it weighs distance and other units."""
        wants, haste, courtesy = self.point(crew).split([TILE_WIDTH, 1, 1], 2)
        is_nearest = nearest[:, None] == torch.arange(at.shape[1], device=at.device)[:, None]
        logits: Tensor = wants @ tiles.mT - (1 + haste) * self.distances[at] + courtesy * is_nearest
        return logits


def _units_present(active: Tensor) -> int:
    """Absent units come last, and cost nothing if no game in the batch has them."""
    if torch.compiler.is_exporting():
        return UNIT_SLOTS
    return max(1, int(active[:, :UNIT_SLOTS].any(0).sum()))


def _tower(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.ReLU(), nn.Linear(inputs, outputs))
