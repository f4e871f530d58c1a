"""Families that ask about a circuit, with a variable for each gate."""

from heurika.contests.sat.families.drawing import Clauses, Random, xor

_TRUE, _FALSE = 1, -1
Word = list[int]  # literals, the lowest bit first


class _Circuit:
    def __init__(self) -> None:
        self.clauses: Clauses = [[_TRUE]]
        self._wires = 1

    def wire(self) -> int:
        self._wires += 1
        return self._wires

    def word(self, bits: int) -> Word:
        return [self.wire() for _ in range(bits)]

    def both(self, one: int, other: int) -> int:
        if _FALSE in (one, other):
            return _FALSE
        out = self.wire()
        self.clauses += [[-out, one], [-out, other], [out, -one, -other]]
        return out

    def either(self, one: int, other: int) -> int:
        return one if other == _FALSE else -self.both(-one, -other)

    def differ(self, one: int, other: int) -> int:
        if _FALSE in (one, other):
            return other if one == _FALSE else one
        out = self.wire()
        self.clauses += xor([out, one, other], odd=False)
        return out

    def add(self, one: Word, other: Word) -> Word:
        total, carry = [], _FALSE
        for a, b in zip(one, other, strict=True):
            half = self.differ(a, b)
            total.append(self.differ(half, carry))
            carry = self.either(self.both(a, b), self.both(half, carry))
        return total

    def multiply(self, one: Word, other: Word, order: list[int]) -> Word:
        """`order` is that in which the rows, one for each bit of `other`, are added."""
        total = [_FALSE] * (len(one) + len(other))
        for shift in order:
            row = [self.both(bit, other[shift]) for bit in one]
            total = self.add(total, [_FALSE] * shift + row + [_FALSE] * (len(other) - shift))
        return total

    def require(self, word: Word, value: int) -> None:
        self.clauses += [[bit if value >> place & 1 else -bit] for place, bit in enumerate(word)]


def factoring(random: Random) -> Clauses:
    """Find two factors of a number, which may have none of that size."""
    circuit, bits = _Circuit(), random.randint(10, 15)
    one, other = (int(factor) | 1 for factor in random.randint(1 << bits - 1, 1 << bits, size=2))
    product = circuit.multiply(circuit.word(bits), circuit.word(bits), list(range(bits)))
    circuit.require(product, one * other + 2 * random.randint(2))
    return circuit.clauses


def miter(random: Random) -> Clauses:
    """Do two multipliers ever differ? They are twins, or are small and add their rows in another order."""
    circuit, are_twins = _Circuit(), random.rand() < 0.4
    one, other = (circuit.word(random.randint(5 + are_twins, 9 if are_twins else 7)) for _ in range(2))
    orders = [random.permutation(len(other)).tolist() for _ in range(2)]
    first, second = (circuit.multiply(one, other, orders[0 if are_twins else copy]) for copy in range(2))
    return [[circuit.differ(a, b) for a, b in zip(first, second, strict=True)], *circuit.clauses]


def automaton(random: Random) -> Clauses:
    """Find the start from which a ring of cells under rule 30 shows a given stream in one cell."""
    circuit, cells = _Circuit(), random.randint(38, 60)
    ring = circuit.word(cells)
    for _ in range(int(cells * random.uniform(0.7, 1.2))):
        circuit.require(ring[:1], random.randint(2))
        ring = [
            circuit.differ(ring[at - 1], circuit.either(ring[at], ring[(at + 1) % cells]))
            for at in range(cells)
        ]
    return circuit.clauses
