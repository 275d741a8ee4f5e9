"""A typed method for each analysis, for `help()`, editors and mypy.

Do not edit: `python -m scripts.write_methods` writes this file from the modules in bouton/jobs/.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from bouton.analytics.compare.result import Comparison
    from bouton.analytics.polarity.results.polarity import Polarity
    from bouton.analytics.recovery.result import Recovery
    from bouton.analytics.strengths.result import Strengths
    from bouton.jobs.cavities import Cavities
    from bouton.jobs.cliques import Cliques
    from bouton.jobs.influence import Influence
    from bouton.jobs.paths import Paths
    from bouton.jobs.persistence import Persistence
    from bouton.jobs.similar import Similar
    from bouton.jobs.stimulate import Stimulation
    from bouton.jobs.topology import Topology


class AnalysisMethods(ABC):
    """The analyses of a `Connectome`."""

    @abstractmethod
    def _call(self, name: str, arguments: dict[str, Any]) -> Any:
        """Run the analysis `name` with the arguments of its method."""

    def cavities(
        self,
        *,
        types: str | int | Iterable[str | int] = (),
        names: str | int | Iterable[str | int] = (),
        side: str | None = None,
        where: str | None = None,
        region: str | None = None,
        min_weight: float = 0,
        sign: Literal[1, -1] | None = None,
        connections: Literal["chemical", "gap", "both"] = "chemical",
        all_cells: bool = False,
        max_order: int | None = None,
        method: Literal["shortest", "spanning-tree"] = "shortest",
        effort: float = 1,
        through: str | int | Iterable[str | int] = (),
        top: int = 100,
        random: int = 0,
        seed: int = 0,
        write: bool = True,
        scheduler: str | None = None,
    ) -> Cavities:
        """Find the cells that make each hole of the network.

        A cavity of order 1 is a ring that no triangles fill, one of order 2 a shell of
        triangles, and so on. Each order gets a basis, with as many cavities as its Betti number,
        and the rings are counted by type and by sign. Each selection, with each set of options,
        is stored as a complex of its own. `bouton query cavity-connections` shows one cavity,
        and `bouton persistence` follows holes over weight.

        Parameters
        ----------
        types
            Only cells of these types or worm classes. * stands for any text, as in LC10*.
        names
            Only these cells: names or ids, or else as in types.
        side
            Only cells on this side: left, right or center.
        where
            Only cells for which this Cypher predicate on `n` holds.
        region
            Only synapses in this region. A connection's weight is then its count there.
        min_weight
            Only connections of at least this weight.
        sign
            Only chemical connections of this sign: 1 or -1.
        connections
            Chemical connections, gap junctions (counted in each direction), or their sum.
        all_cells
            Also take muscles, glia and fragments. By default only neurons and cells in --names
            count.
        max_order
            The highest order to map. By default order 1, and those after it that are quick.
        method
            The shortest basis, or the paper's, from the heaviest spanning tree.
        effort
            Billions of steps for each order above 1. More can close a gap, or allow more
            cavities.
        through
            In place of a basis, the shortest holes through each of these cells or types.
        top
            With --through, the most holes to list for each cell and order, heaviest first.
        random
            Compare the rings' types and signs with this many random networks of the same
            degrees.
        seed
            The seed of the random networks.
        write
            Write the results to the graph, and list them in bouton.toml.
        scheduler
            Send independent pieces to the Dask scheduler at this address.

        Returns
        -------
        Cavities
            The cavities of each order. `table` has a row for each cavity.

        References
        ----------
        Complete cavity map of the C. elegans connectome (arXiv).

        Examples
        --------
        >>> worm.cavities(min_weight=10, write=False).table.loc[0, "cells"]
        ['AIBL', 'AIZR', 'AIYR', 'RIBR']
        """
        return self._call("cavities", locals())

    def cliques(
        self,
        *,
        types: str | int | Iterable[str | int] = (),
        names: str | int | Iterable[str | int] = (),
        side: str | None = None,
        where: str | None = None,
        region: str | None = None,
        min_weight: float = 0,
        sign: Literal[1, -1] | None = None,
        connections: Literal["chemical", "gap", "both"] = "chemical",
        all_cells: bool = False,
        order: int | None = None,
        maximal: bool = False,
        store: int = 1000,
        write: bool = True,
        scheduler: str | None = None,
    ) -> Cliques:
        """List cliques, the groups of cells that are all connected, heaviest first.

        Direction is dropped, and a clique's weight is the sum of its connections' weights. The
        first are printed and more are stored; `bouton export cliques.csv --result cliques` gives
        them all.

        Parameters
        ----------
        types
            Only cells of these types or worm classes. * stands for any text, as in LC10*.
        names
            Only these cells: names or ids, or else as in types.
        side
            Only cells on this side: left, right or center.
        where
            Only cells for which this Cypher predicate on `n` holds.
        region
            Only synapses in this region. A connection's weight is then its count there.
        min_weight
            Only connections of at least this weight.
        sign
            Only chemical connections of this sign: 1 or -1.
        connections
            Chemical connections, gap junctions (counted in each direction), or their sum.
        all_cells
            Also take muscles, glia and fragments. By default only neurons and cells in --names
            count.
        order
            Only cliques of this order, which have one more cell than that. By default, all that
            fit.
        maximal
            Only cliques that are part of no larger one.
        store
            How many of the heaviest to write to the graph, up to a million.
        write
            Write the results to the graph, and list them in bouton.toml.
        scheduler
            Send independent pieces to the Dask scheduler at this address.

        Returns
        -------
        Cliques
            The cliques that were found. `table` has a row for each, heaviest first.

        Examples
        --------
        >>> worm.cliques(order=2, write=False).table["cells"][0]
        ['RIAR', 'RMDDR', 'RMDVL']
        """
        return self._call("cliques", locals())

    def compare(
        self,
        others: str | int | Iterable[str | int] = (),
        *more_others: str | int,
        by: Literal["name", "type"] | None = None,
        ages: float | Iterable[float] = (),
        min_weight: float = 0,
        fdr: float = 0.05,
        topology: bool | None = None,
        max_order: int = 2,
        sides: bool = False,
        match: str | None = None,
        labels: str | int | Iterable[str | int] = (),
        write: bool = True,
        scheduler: str | None = None,
    ) -> Comparison:
        """Compare this connectome with others, or its left side with its right.

        Each other is a workspace, a file or a dataset's name. Join the files of one with a plus,
        and name a sheet after a hash: edges.xlsx#male+neurons.csv. Others are kept as tables,
        and never mix with this graph's connections. Only the cells that two connectomes share
        are compared, at one threshold. Comparisons with different others stand side by side.

        Parameters
        ----------
        others
            The connectomes to compare with: workspaces, files or names of datasets.
        *more_others
            Further others, one by one.
        by
            Match cells by name or by type. By default by name if the connectomes share their
            names.
        ages
            The age of each animal, this one's first. Connections then get a stability.
        min_weight
            Only connections of at least this weight between two cells, in every connectome.
        fdr
            The false discovery rate among the connections that are said to differ.
        topology
            Also compare cliques and cavities. By default, if there are at most 20,000
            connections.
        max_order
            The highest order of the cliques, Betti numbers and cavities that are compared.
        sides
            Compare this connectome's left side with its right.
        match
            A file of the names or types that correspond, with a column for each connectome in
            order.
        labels
            What to call each connectome, this one first. By default `here` and the files' names.
        write
            Write the results to the graph, and list them in bouton.toml.
        scheduler
            Send independent pieces to the Dask scheduler at this address.

        Returns
        -------
        Comparison
            Connectomes side by side. `table` has a row a chemical connection, the most different
            first.

        References
        ----------
        Witvliet et al. 2021, Nature 596: 257. Schlegel et al. 2024, Nature 634: 139.

        Examples
        --------
        >>> found = worm.compare(sides=True, topology=False, write=False)
        >>> sorted(found.table["found"].unique())
        ['both', 'left', 'right']
        """
        return self._call("compare", locals())

    def influence(
        self,
        *,
        types: str | int | Iterable[str | int] = (),
        names: str | int | Iterable[str | int] = (),
        side: str | None = None,
        where: str | None = None,
        region: str | None = None,
        min_weight: float = 0,
        sign: Literal[1, -1] | None = None,
        connections: Literal["chemical", "gap", "both"] = "chemical",
        save: str | None = None,
        source: str | int | Iterable[str | int] = (),
        source_side: str | None = None,
        target: str | int | Iterable[str | int] = (),
        target_side: str | None = None,
        steps: int | None = None,
        steady_state: bool = False,
        silence: str | int | Iterable[str | int] = (),
        by: Literal["cell", "type"] = "cell",
        out: str | PathLike[str] | None = None,
        force: bool = False,
        write: bool = True,
        scheduler: str | None = None,
    ) -> Influence:
        """Sum the excitation, inhibition and unsigned influence of a set of cells on all others.

        Influence is the sum, over all walks from the sources, of the product of each step's
        share of its target's input. With only --target, it is the influence of every cell
        upstream on that set. The measure is linear: in a real brain, inhibiting a silent cell
        does nothing.

        Parameters
        ----------
        types
            Only cells of these types or worm classes. * stands for any text, as in LC10*.
        names
            Only these cells: names or ids, or else as in types.
        side
            Only cells on this side: left, right or center.
        where
            Only cells for which this Cypher predicate on `n` holds.
        region
            Only synapses in this region. A connection's weight is then its count there.
        min_weight
            Only connections of at least this weight.
        sign
            Only chemical connections of this sign: 1 or -1.
        connections
            Chemical connections, gap junctions (counted in each direction), or their sum.
        save
            Keep the answer under this name: in the graph, bouton.toml and the report, and
            current.
        source
            Where the signal starts: names, ids, types, worm classes or wildcards such as LC10*.
        source_side
            Only the sources on this side.
        target
            Only the influence on these cells. With no source, that of all cells on them.
        target_side
            Only the targets on this side.
        steps
            Sum the walks of up to this many connections. By default 5.
        steady_state
            Sum the walks of every length, with synapse counts scaled to a spectral radius of
            0.99.
        silence
            Cells that pass nothing on. The change that this makes is given too.
        by
            Give a row for each cell, or for each type with the mean over its cells.
        out
            Write the table to a .csv, .csv.gz or .parquet file, or the figures to .svg or .png.
        force
            Replace that file if it exists.
        write
            Without this, not even an answer with `save` is stored.
        scheduler
            Send independent pieces to the Dask scheduler at this address.

        Returns
        -------
        Influence
            The influence on each cell or type, or that of each on the targets, largest first.

        Examples
        --------
        >>> worm.influence(source="ASH", target="AVA").table["name"].tolist()
        ['AVAL', 'AVAR']
        """
        return self._call("influence", locals())

    def paths(
        self,
        *,
        types: str | int | Iterable[str | int] = (),
        names: str | int | Iterable[str | int] = (),
        side: str | None = None,
        where: str | None = None,
        region: str | None = None,
        min_weight: float = 0,
        sign: Literal[1, -1] | None = None,
        connections: Literal["chemical", "gap", "both"] = "chemical",
        save: str | None = None,
        source: str | int | Iterable[str | int] = (),
        source_side: str | None = None,
        target: str | int | Iterable[str | int] = (),
        target_side: str | None = None,
        top: int = 20,
        max_steps: int | None = None,
        by: Literal["cell", "type"] = "cell",
        avoid: str | int | Iterable[str | int] = (),
        through: str | int | Iterable[str | int] = (),
        out: str | PathLike[str] | None = None,
        force: bool = False,
        write: bool = True,
        scheduler: str | None = None,
    ) -> Paths:
        """Find the strongest paths from one set of cells to another, each with its net sign.

        A path's strength is the product of its steps' shares: each connection's weight over all
        the input synapses of its target. Its sign is the product of their signs, or none if a
        step has none.

        Parameters
        ----------
        types
            Only cells of these types or worm classes. * stands for any text, as in LC10*.
        names
            Only these cells: names or ids, or else as in types.
        side
            Only cells on this side: left, right or center.
        where
            Only cells for which this Cypher predicate on `n` holds.
        region
            Only synapses in this region. A connection's weight is then its count there.
        min_weight
            Only connections of at least this weight.
        sign
            Only chemical connections of this sign: 1 or -1.
        connections
            Chemical connections, gap junctions (counted in each direction), or their sum.
        save
            Keep the answer under this name: in the graph, bouton.toml and the report, and
            current.
        source
            Where the signal starts: names, ids, types, worm classes or wildcards such as LC10*.
        source_side
            Only the sources on this side.
        target
            Where the paths end, named as the sources are.
        target_side
            Only the targets on this side.
        top
            How many paths to give.
        max_steps
            The most connections in a path. By default, any number.
        by
            Go from cell to cell, or pool each type's cells and go from type to type.
        avoid
            Cells that no path may visit.
        through
            Cells of which every path must visit at least one.
        out
            Write the table to a .csv, .csv.gz or .parquet file, or the figures to .svg or .png.
        force
            Replace that file if it exists.
        write
            Without this, not even an answer with `save` is stored.
        scheduler
            Send independent pieces to the Dask scheduler at this address.

        Returns
        -------
        Paths
            The strongest paths, strongest first, with the weight, share and sign of each step.

        Examples
        --------
        >>> worm.paths(source="ASH", target="VA8", top=3).table["cells"][0]
        ['ASHL', 'AVAL', 'VA8']
        """
        return self._call("paths", locals())

    def persistence(
        self,
        *,
        types: str | int | Iterable[str | int] = (),
        names: str | int | Iterable[str | int] = (),
        side: str | None = None,
        where: str | None = None,
        region: str | None = None,
        min_weight: float = 0,
        sign: Literal[1, -1] | None = None,
        connections: Literal["chemical", "gap", "both"] = "chemical",
        all_cells: bool = False,
        max_order: int | None = None,
        store: int = 1000,
        write: bool = True,
        scheduler: str | None = None,
    ) -> Persistence:
        """Follow each hole over weight: the thresholds at which it is born and filled.

        As the least weight of a connection falls, rings close and later fill with triangles, and
        so do holes of higher orders. One that lasts over a wide range does not depend on the
        choice of --min-weight. Every hole is listed, and the longest-lived are stored as
        cavities.

        Parameters
        ----------
        types
            Only cells of these types or worm classes. * stands for any text, as in LC10*.
        names
            Only these cells: names or ids, or else as in types.
        side
            Only cells on this side: left, right or center.
        where
            Only cells for which this Cypher predicate on `n` holds.
        region
            Only synapses in this region. A connection's weight is then its count there.
        min_weight
            Only connections of at least this weight.
        sign
            Only chemical connections of this sign: 1 or -1.
        connections
            Chemical connections, gap junctions (counted in each direction), or their sum.
        all_cells
            Also take muscles, glia and fragments. By default only neurons and cells in --names
            count.
        max_order
            The highest order to follow. By default order 1, and those after it that are quick.
        store
            How many holes of each order, the longest-lived, to trace and write to the graph.
        write
            Write the results to the graph, and list them in bouton.toml.
        scheduler
            Send independent pieces to the Dask scheduler at this address.

        Returns
        -------
        Persistence
            The barcode over weight. `table` has a row for each hole.

        Examples
        --------
        >>> bars = worm.persistence(max_order=1, write=False).table
        >>> int(bars["filled"].isna().sum())  # never filled: the Betti number
        69
        """
        return self._call("persistence", locals())

    def polarity(
        self,
        *,
        method: Literal[
            "auto",
            "cm",
            "scm",
            "logistic",
            "gcm",
            "sl2",
            "sl2-outputs",
            "sl2-inputs",
            "sl3",
            "spa",
            "ensemble",
            "transmitter",
        ] = "auto",
        alpha: float | None = None,
        search: bool = False,
        precision: float = 0.95,
        threshold: float | None = None,
        transmitter_signs: str | int | Iterable[str | int] = (),
        min_confidence: float = 0.5,
        min_margin: float = 0.1,
        validate: bool = False,
        folds: int = 10,
        shares: float | Iterable[float] = (0.05, 0.1, 0.25, 0.5, 0.75),
        null: Literal["degrees", "expression"] | None = None,
        draws: int | None = None,
        seed: int = 0,
        types: str | int | Iterable[str | int] = (),
        names: str | int | Iterable[str | int] = (),
        side: str | None = None,
        where: str | None = None,
        region: str | None = None,
        min_weight: float = 0,
        ligands: Literal["auto", "known", "any"] = "auto",
        against: str | None = None,
        write: bool = True,
        scheduler: str | None = None,
    ) -> Polarity:
        """Infer which connections excite and which inhibit.

        Signs that you set or measured come first, then the rules between transmitters and
        receptors, then one method for what those leave open. The method suits the data unless
        you name one. A connection without enough evidence gets no sign. Each run replaces the
        earlier inference.

        Parameters
        ----------
        method
            How to sign what measurements and rules leave open. auto picks the best for the data.
        alpha
            The penalty: by default 31.92 for scm, 9025 for gcm, and cross-validated for
            logistic.
        search
            Take the alpha with the largest reach, as the paper does.
        precision
            The precision that a score's threshold must reach, as a fraction.
        threshold
            Sign every score of at least this size, in place of a calibrated threshold.
        transmitter_signs
            Changes to the species' transmitter rule, each as Glu=-1, dopamine=1 or ACh=0 for no
            sign.
        min_confidence
            The least confidence of a type's or a cell's predicted transmitter that gives a sign.
        min_margin
            The least lead of a predicted transmitter over the next one that gives a sign.
        validate
            Also compare the methods, cross-validate them, and vary alpha and the training share.
        folds
            The number of folds in cross-validation.
        shares
            The fractions of the known signs that validation trains on.
        null
            Give each score a z-score, against the same signed degrees or against shuffled
            expression.
        draws
            The random draws for z-scores (by default 100) and for each training share (up to
            20).
        seed
            The seed of folds and draws.
        types
            Only cells of these types or worm classes. * stands for any text, as in LC10*.
        names
            Only these cells: names or ids, or else as in types.
        side
            Only cells on this side: left, right or center.
        where
            Only cells for which this Cypher predicate on `n` holds.
        region
            Only synapses in this region. A connection's weight is then its count there.
        min_weight
            Only connections of at least this weight.
        ligands
            Whether learned rules keep to receptors' known ligands. auto does with a
            transcriptome.
        against
            Score the signs on this table of pre, post, and a sign or response. It is not kept.
        write
            Write the results to the graph, and list them in bouton.toml.
        scheduler
            Send independent pieces to the Dask scheduler at this address.

        Returns
        -------
        Polarity
            Signs with what each rests on. The arrays have one value a connection of
            `known.wiring`.

        References
        ----------
        Harris, Wytock and Kovács 2022, Computational Inference of Synaptic Polarities in
        Neuronal Networks.

        Examples
        --------
        >>> result = worm.polarity(method="scm")
        >>> result.summary()["signed"]
        2255
        """
        return self._call("polarity", locals())

    def recover(
        self,
        *,
        method: Literal["auto", "paper"] = "auto",
        signed: bool = False,
        mirror: bool = True,
        rate: float | None = None,
        standardize: bool = False,
        prior: Literal["none", "soft", "mask"] = "none",
        activation: Literal["tanh", "identity", "relu", "sigmoid"] | None = None,
        blur: float | None = None,
        noise: float | None = None,
        ridge: float = 0,
        zero_diagonal: bool = True,
        granger: bool = True,
        generator_weight: float = 1,
        types: str | int | Iterable[str | int] = (),
        names: str | int | Iterable[str | int] = (),
        side: str | None = None,
        where: str | None = None,
        region: str | None = None,
        min_weight: float = 0,
        sign: Literal[1, -1] | None = None,
        connections: Literal["chemical", "gap", "both"] = "chemical",
        recordings: str | int | Iterable[str | int] = (),
        animals: str | int | Iterable[str | int] = (),
        separate_animals: bool = False,
        write: bool = True,
        scheduler: str | None = None,
    ) -> Recovery:
        """Recover connectivity from the loaded recordings, and set it beside the anatomy.

        Pools recordings that each saw a part of one circuit. Always gives undirected coupling,
        and writes the reliable pairs as :Coupled. Writes directed :Drives only if they beat
        controls. Says which neurons to record next. Conditions on cells choose among the
        recorded neurons. Those on connections choose the anatomy to compare with.

        Parameters
        ----------
        method
            The estimator of directed weights: bouton's, or the paper's as published.
        signed
            Allow negative directed weights.
        mirror
            Let a pair's coupling draw on its left-right mirror image, if that predicts better.
        rate
            Frames a second to work at: faster recordings are thinned to it.
        standardize
            Z-score each trace, for recordings whose units differ.
        prior
            Use the anatomy: soft favours its connections, and mask allows no others (auto).
        activation
            What a neuron passes on. By default it is chosen on held-out recordings (auto).
        blur
            The share of the calcium signal left one frame later. By default it is estimated
            (auto).
        noise
            The standard deviation of the observation noise. By default it is estimated (auto).
        ridge
            Added to the diagonal of the pooled covariance (paper).
        zero_diagonal
            Allow no neuron a weight on itself (paper).
        granger
            Zero a weight whose lagged covariance is below the simultaneous one (paper).
        generator_weight
            Multiplies the weights from likely central pattern generators (paper).
        types
            Only cells of these types or worm classes. * stands for any text, as in LC10*.
        names
            Only these cells: names or ids, or else as in types.
        side
            Only cells on this side: left, right or center.
        where
            Only cells for which this Cypher predicate on `n` holds.
        region
            Only synapses in this region. A connection's weight is then its count there.
        min_weight
            Only connections of at least this weight.
        sign
            Only chemical connections of this sign: 1 or -1.
        connections
            Chemical connections, gap junctions (counted in each direction), or their sum.
        recordings
            Only recordings with these names, in which * stands for any text.
        animals
            For each animal that has several recordings, a name for them all, such as `worm3-*`.
        separate_animals
            Count each recording as an animal. By default, those that name the same neurons are
            one.
        write
            Write the results to the graph, and list them in bouton.toml.
        scheduler
            Send independent pieces to the Dask scheduler at this address.

        Returns
        -------
        Recovery
            Connectivity from activity: undirected `coupling`, and directed edges in `table`.

        References
        ----------
        Simeon, Recovering Sparse Neural Connectivity from Partial Measurements
        (arXiv:2603.18497).

        Examples
        --------
        >>> worm.load(["animal1.csv", "animal2.csv"])  # doctest: +SKIP
        >>> worm.recover().coupling  # doctest: +SKIP
        """
        return self._call("recover", locals())

    def similar(
        self,
        *,
        types: str | int | Iterable[str | int] = (),
        names: str | int | Iterable[str | int] = (),
        side: str | None = None,
        where: str | None = None,
        region: str | None = None,
        min_weight: float = 0,
        sign: Literal[1, -1] | None = None,
        connections: Literal["chemical", "gap", "both"] = "chemical",
        save: str | None = None,
        source: str | int | Iterable[str | int] = (),
        source_side: str | None = None,
        target: str | int | Iterable[str | int] = (),
        target_side: str | None = None,
        among: str | None = None,
        top: int = 10,
        by: Literal["name", "type"] | None = None,
        out: str | PathLike[str] | None = None,
        force: bool = False,
        write: bool = True,
        scheduler: str | None = None,
    ) -> Similar:
        """Find the cells that are wired most like some: here, on the other side or in another
        connectome.

        A cell is described by log(1 + synapses) with each type of partner, inputs and outputs
        apart, and cells are compared by the cosine of that. Several sources are also clustered
        among themselves. Where types were partly defined by connectivity, a match of type is
        agreement and not discovery.

        Parameters
        ----------
        types
            Only cells of these types or worm classes. * stands for any text, as in LC10*.
        names
            Only these cells: names or ids, or else as in types.
        side
            Only cells on this side: left, right or center.
        where
            Only cells for which this Cypher predicate on `n` holds.
        region
            Only synapses in this region. A connection's weight is then its count there.
        min_weight
            Only connections of at least this weight.
        sign
            Only chemical connections of this sign: 1 or -1.
        connections
            Chemical connections, gap junctions (counted in each direction), or their sum.
        save
            Keep the answer under this name: in the graph, bouton.toml and the report, and
            current.
        source
            The cells to find the like of: names, ids, types, worm classes or wildcards over
            types.
        source_side
            Only the sources on this side.
        target
            Look only among these cells.
        target_side
            Look only among the cells on this side.
        among
            Look in another connectome: a workspace, a file or a dataset's name, as for
            `compare`.
        top
            How many cells to give for each source.
        by
            Tell partners apart by type, or one by one. By default by type if most cells have
            one.
        out
            Write the table to a .csv, .csv.gz or .parquet file, or the figures to .svg or .png.
        force
            Replace that file if it exists.
        write
            Without this, not even an answer with `save` is stored.
        scheduler
            Send independent pieces to the Dask scheduler at this address.

        Returns
        -------
        Similar
            For each source, the cells that are wired most like it.

        References
        ----------
        Schlegel et al. 2024, Nature 634: 139.

        Examples
        --------
        >>> worm.similar(source="AVAL", top=1).table["name"].tolist()
        ['AVAR']
        """
        return self._call("similar", locals())

    def stimulate(
        self,
        *,
        types: str | int | Iterable[str | int] = (),
        names: str | int | Iterable[str | int] = (),
        side: str | None = None,
        where: str | None = None,
        region: str | None = None,
        min_weight: float = 0,
        sign: Literal[1, -1] | None = None,
        connections: Literal["chemical", "gap", "both"] = "chemical",
        save: str | None = None,
        source: str | int | Iterable[str | int] = (),
        source_side: str | None = None,
        threshold: float = 7.0,
        membrane_time: float = 20.0,
        synapse_time: float = 5.0,
        refractory: float = 2.2,
        delay: float = 1.8,
        synapse_weight: float = 0.275,
        stimulus_weight: float = 68.75,
        time_step: float = 0.1,
        rate: float = 150.0,
        seconds: float = 1.0,
        trials: int = 30,
        silence: str | int | Iterable[str | int] = (),
        unsigned: Literal[0, 1, -1] = 0,
        seed: int = 0,
        out: str | PathLike[str] | None = None,
        force: bool = False,
        write: bool = True,
        scheduler: str | None = None,
    ) -> Stimulation:
        """Stimulate and silence cells in a spiking model, and give each cell's firing rate.

        Every cell is a leaky integrate-and-fire neuron, and a spike adds to its targets' input
        in proportion to the signed number of synapses. The sources get Poisson events. The
        default constants are the adult fly's.

        Parameters
        ----------
        types
            Only cells of these types or worm classes. * stands for any text, as in LC10*.
        names
            Only these cells: names or ids, or else as in types.
        side
            Only cells on this side: left, right or center.
        where
            Only cells for which this Cypher predicate on `n` holds.
        region
            Only synapses in this region. A connection's weight is then its count there.
        min_weight
            Only connections of at least this weight.
        sign
            Only chemical connections of this sign: 1 or -1.
        connections
            Chemical connections, gap junctions (counted in each direction), or their sum.
        save
            Keep the answer under this name: in the graph, bouton.toml and the report, and
            current.
        source
            Where the signal starts: names, ids, types, worm classes or wildcards such as LC10*.
        source_side
            Only the sources on this side.
        threshold
            The potential above rest at which a cell spikes, in mV.
        membrane_time
            The membrane's time constant, in ms.
        synapse_time
            The time constant with which synaptic input decays, in ms.
        refractory
            How long after a spike a cell ignores its input, in ms.
        delay
            The time from a spike to its effect, in ms.
        synapse_weight
            What one synapse adds to its target's synaptic input, in mV.
        stimulus_weight
            What one Poisson event adds to a stimulated cell's potential, in mV.
        time_step
            The step of the simulation, in ms.
        rate
            The rate of the Poisson events that each source gets, in Hz.
        seconds
            The length of a trial.
        trials
            How many trials to run, each from rest and with events of its own.
        silence
            Cells whose spikes have no effect. The change that this makes is given too.
        unsigned
            The sign with which a connection that has none acts. With 0 it has no effect.
        seed
            The seed of the Poisson events.
        out
            Write the table to a .csv, .csv.gz or .parquet file, or the figures to .svg or .png.
        force
            Replace that file if it exists.
        write
            Without this, not even an answer with `save` is stored.
        scheduler
            Send independent pieces to the Dask scheduler at this address.

        Returns
        -------
        Stimulation
            The firing rate of each cell that spiked, highest first.

        References
        ----------
        Shiu et al. 2024, Nature 634: 210–219.

        Examples
        --------
        >>> rates = worm.stimulate(source="ASH", trials=3).table
        >>> sorted(rates["name"][rates["stimulated"]])
        ['ASHL', 'ASHR']
        """
        return self._call("stimulate", locals())

    def strengths(
        self,
        types: str | int | Iterable[str | int] = (),
        *more_types: str | int,
        names: str | int | Iterable[str | int] = (),
        side: str | None = None,
        where: str | None = None,
        region: str | None = None,
        min_weight: float = 0,
        sign: Literal[1, -1] | None = None,
        connections: Literal["chemical", "gap", "both"] = "chemical",
        direction: Literal["outputs", "inputs"] = "outputs",
        strong: float = 10,
        lateral: str | None = None,
        by: str = "type",
        pool_sides: bool = False,
        specific: float = 0.1,
        wide: float = 0.5,
        chords: float | Iterable[float] = (),
        threshold: float | None = None,
        draws: int = 2000,
        test_power_laws: bool | None = None,
        seed: int = 0,
        min_sum: float | None = None,
        write: bool = True,
        scheduler: str | None = None,
    ) -> Strengths:
        """Measure how strongly cell types reach their partners, and where the strong ones begin.

        For each type and side this finds every partner's strengths and class, and fits a bend
        and a power law to their distribution. No type means every type. A run replaces the
        results of the types that it covers, and leaves the others alone.

        Parameters
        ----------
        types
            The types to analyse. By default, all.
        *more_types
            Further types, one by one.
        names
            Only these cells: names or ids, or else as in types.
        side
            Only cells on this side: left, right or center.
        where
            Only cells for which this Cypher predicate on `n` holds.
        region
            Only synapses in this region. A connection's weight is then its count there.
        min_weight
            Only connections of at least this weight.
        sign
            Only chemical connections of this sign: 1 or -1.
        connections
            Chemical connections, gap junctions (counted in each direction), or their sum.
        direction
            Whether partners are the cells that a group targets, or those that it receives from.
        strong
            The least strength of a strong partner, in synapses.
        lateral
            The types of lateral partners: a regular expression for their start, or a wildcard
            (LC*).
        by
            The property of cells that makes the groups.
        pool_sides
            Make one group of the cells on all sides.
        specific
            A partner of less than this share of a group's cells is cell-specific.
        wide
            A partner of more than this share of a group's cells is type-wide.
        chords
            Three strengths between which the chords run. By default strong/2, strong and
            2·strong.
        threshold
            The weight below which the data lack connections. By default it is recognised.
        draws
            Resamples for a knot's interval, and simulated power laws for the test of its bend.
        test_power_laws
            Test each power law's fit and compare a lognormal. By default only for named types.
        seed
            The seed of the random draws.
        min_sum
            Link a group only to partners with this s_sum. By default 5, and 0 for named types.
        write
            Write the results to the graph, and list them in bouton.toml.
        scheduler
            Send independent pieces to the Dask scheduler at this address.

        Returns
        -------
        Strengths
            Groups of cells, their partners, and the cutoffs of their strengths.

        Examples
        --------
        >>> found = worm.strengths("AVA", pool_sides=True, write=False)
        >>> found.partners[["partner", "s_sum"]].head(2)
          partner  s_sum
        0    PVCL     41
        1    PVCR     36
        """
        return self._call("strengths", locals())

    def topology(
        self,
        *,
        types: str | int | Iterable[str | int] = (),
        names: str | int | Iterable[str | int] = (),
        side: str | None = None,
        where: str | None = None,
        region: str | None = None,
        min_weight: float = 0,
        sign: Literal[1, -1] | None = None,
        connections: Literal["chemical", "gap", "both"] = "chemical",
        all_cells: bool = False,
        max_order: int | None = None,
        directed: bool = False,
        thresholds: float | Iterable[float] = (),
        random: int = 0,
        seed: int = 0,
        write: bool = True,
        scheduler: str | None = None,
    ) -> Topology:
        """Count cliques and holes: clique counts and Betti numbers, order by order.

        A clique of order k is k + 1 cells that are all connected. The Betti number of order k
        counts the holes that such cliques surround. Each selection, with each set of options, is
        stored as a complex of its own.

        Parameters
        ----------
        types
            Only cells of these types or worm classes. * stands for any text, as in LC10*.
        names
            Only these cells: names or ids, or else as in types.
        side
            Only cells on this side: left, right or center.
        where
            Only cells for which this Cypher predicate on `n` holds.
        region
            Only synapses in this region. A connection's weight is then its count there.
        min_weight
            Only connections of at least this weight.
        sign
            Only chemical connections of this sign: 1 or -1.
        connections
            Chemical connections, gap junctions (counted in each direction), or their sum.
        all_cells
            Also take muscles, glia and fragments. By default only neurons and cells in --names
            count.
        max_order
            Go to this order, however long it takes. By default, all that take some seconds.
        directed
            Take directed cliques, in which every connection points from an earlier cell to a
            later.
        thresholds
            Also give the figures at each of these least weights.
        random
            Compare with this many random networks in which every cell keeps its number of
            partners.
        seed
            The seed of the random networks.
        write
            Write the results to the graph, and list them in bouton.toml.
        scheduler
            Send independent pieces to the Dask scheduler at this address.

        Returns
        -------
        Topology
            Clique counts and Betti numbers. `table` has a row for each order.

        References
        ----------
        Complete cavity map of the C. elegans connectome (arXiv). For directed cliques, Reimann
        et al. 2017.

        Examples
        --------
        >>> worm.topology(min_weight=10, write=False).betti[:2]
        [37, 162]
        """
        return self._call("topology", locals())
