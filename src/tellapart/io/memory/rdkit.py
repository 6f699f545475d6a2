"""RDKit molecules, with the atom and bond features of the Open Graph Benchmark.

The features are numbered as in OGB's files, so a molecule has one fingerprint whether it comes
from SMILES or from an OGB folder. A value outside OGB's range takes the last, "other", number.
"""

from array import array
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tellapart.graphs.annotations import Source
from tellapart.graphs.building import from_edges
from tellapart.graphs.graphset import GraphSet
from tellapart.graphs.labels import Field
from tellapart.io.options import Options
from tellapart.runtime.arrays import Array, offsets_of
from tellapart.runtime.errors import import_extra


def convert(molecules: Sequence[Any], options: Options) -> GraphSet:
    """Convert molecules as they are: hydrogens count as atoms only if they are explicit."""
    return from_molecules(molecules, options, Source("molecules", "RDKit"))


def from_molecules(molecules: Iterable[Any], options: Options, source: Source) -> GraphSet:
    """Convert molecules one at a time, so that none need be kept."""
    chem = import_extra("rdkit.Chem", "chem")
    atom, bond = chem.Atom, chem.Bond
    kinds, tags, mixes, sides = (
        chem.BondType,
        chem.ChiralType,
        chem.HybridizationType,
        chem.BondStereo,
    )
    atom_features = (
        (atom.GetAtomicNum, range(1, 119)),
        (
            atom.GetChiralTag,
            (
                tags.CHI_UNSPECIFIED,
                tags.CHI_TETRAHEDRAL_CW,
                tags.CHI_TETRAHEDRAL_CCW,
                tags.CHI_OTHER,
            ),
        ),
        (atom.GetTotalDegree, range(11)),
        (atom.GetFormalCharge, range(-5, 6)),
        (atom.GetTotalNumHs, range(9)),
        (atom.GetNumRadicalElectrons, range(5)),
        (atom.GetHybridization, (mixes.SP, mixes.SP2, mixes.SP3, mixes.SP3D, mixes.SP3D2)),
        (atom.GetIsAromatic, range(2)),
        (atom.IsInRing, range(2)),
    )
    bond_features = (
        (bond.GetBondType, (kinds.SINGLE, kinds.DOUBLE, kinds.TRIPLE, kinds.AROMATIC)),
        (
            bond.GetStereo,
            (
                sides.STEREONONE,
                sides.STEREOZ,
                sides.STEREOE,
                sides.STEREOCIS,
                sides.STEREOTRANS,
                sides.STEREOANY,
            ),
        ),
        (bond.GetIsConjugated, range(2)),
    )
    atom_columns = [(getter, array("h")) for getter, _ in atom_features]
    bond_columns = [(getter, array("h")) for getter, _ in bond_features]
    ends = [(bond.GetBeginAtomIdx, array("i")), (bond.GetEndAtomIdx, array("i"))]
    sizes, bond_counts = array("i"), array("i")
    for molecule in molecules:
        # Indexing is several times faster than RDKit's own iterators.
        atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))
        bonds = list(map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())))
        for getter, column in atom_columns:
            column.extend(map(getter, atoms))
        for getter, column in (*bond_columns, *ends):
            column.extend(map(getter, bonds))
        sizes.append(len(atoms))
        bond_counts.append(len(bonds))
    shifts = offsets_of(sizes)[:-1].repeat(np.asarray(bond_counts))
    return from_edges(
        sizes,
        np.asarray(ends[0][1]) + shifts,
        np.asarray(ends[1][1]) + shifts,
        undirected=True,
        node_fields=[Field("atom features", _numbered(atom_features, atom_columns))],
        edge_fields=[Field("bond features", _numbered(bond_features, bond_columns))],
        features=options.features,
        source=source,
    )


def _numbered(features: Sequence[tuple[Any, Sequence[int]]], columns: Sequence[Any]) -> Array:
    """Return each value's place in the list of its feature."""
    rows = np.empty((len(columns[0][1]), len(features)), np.uint8)
    for index, ((_, allowed), (_, column)) in enumerate(zip(features, columns, strict=True)):
        places = np.full(512, len(allowed), np.uint8)
        places[[int(value) for value in allowed]] = range(len(allowed))
        rows[:, index] = places[np.asarray(column).clip(-255, 255)]
    return rows
