"""Seven ways to choose an action of many parts, behind the interface of `base.Design`."""

from heurika.policies.designs.base import Design
from heurika.policies.designs.joint import Joint
from heurika.policies.designs.matching import Matching
from heurika.policies.designs.parallel import Executor, Parallel
from heurika.policies.designs.rerank import Rerank
from heurika.policies.designs.sequential import Autoregressive, Partial

BY_NAME: dict[str, type[Design]] = {
    design.__name__.lower(): design
    for design in (Parallel, Executor, Partial, Autoregressive, Joint, Matching, Rerank)
}
