//! Preferences among categories that need not form a line.

use std::collections::{BinaryHeap, HashMap};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use bitvec::vec::BitVec;
use petgraph::Incoming;
use petgraph::algo::{astar, kosaraju_scc, toposort};
use petgraph::graph::{DiGraph, NodeIndex};

use crate::Error;

/// Named values, some of which are better than others. It is cheap to clone.
///
/// Each value has a *rank*, from 0, which is less than the rank of every value that it beats. A
/// row holds the rank in a [`Column::Order`](crate::Column::Order), or infinity for a value that
/// is worse than all. A lower rank alone does not make a value better. Ranks also depend on the
/// order of declaration, and two orders are equal only if their ranks are.
///
/// ```
/// use skyline_core::{Column::{Min, Order}, Naive, PartialOrder, SkylineOf, Window};
///
/// let seat = PartialOrder::from_chains([["window", "middle"], ["aisle", "middle"]])?;
/// let mut best = SkylineOf::new(Naive::new(), [Min, Order(seat.clone())], Window::Unbounded)?;
/// for (price, name) in [(90.0, "window"), (95.0, "aisle"), (95.0, "middle")] {
///     best.push(&[price, seat.rank(name)?], name)?;
/// }
/// assert_eq!(best.members(), [&"window", &"aisle"]);
/// # Ok::<(), skyline_core::Error>(())
/// ```
#[derive(Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(into = "crate::wire::Order", try_from = "crate::wire::Order"))]
pub struct PartialOrder(Arc<Closure>);

struct Closure {
    /// By rank.
    names: Vec<String>,
    ranks: HashMap<String, usize>,
    /// A row of `stride` bits for each rank: the ranks that it is at least as good as.
    reach: BitVec<u32>,
    stride: usize,
    is_chain: bool,
    /// Each rank's place in two linear extensions.
    places: Vec<[u32; 2]>,
}

/// The other fields follow from `names` and `reach`, except `places`, which depends on how the pairs
/// were given and changes no answer.
impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        self.names == other.names && self.reach == other.reach
    }
}

impl PartialOrder {
    /// The most values that an order can have. The closure takes one bit for each pair, so 50 MB.
    pub const MAX_VALUES: usize = 20_000;

    /// The order that some chains, each listed best first, add up to. A chain of one declares a
    /// value with no preference. Time is at worst the number of pairs times that of values.
    ///
    /// # Errors
    /// The chains form a cycle, or name no value or more than [`Self::MAX_VALUES`].
    pub fn from_chains(
        chains: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>,
    ) -> Result<Self, Error> {
        let mut draft = Draft::default();
        for chain in chains {
            let mut previous = None;
            for name in chain {
                let worse = draft.declare(name.as_ref())?;
                if let Some(better) = previous.replace(worse) {
                    draft.graph.add_edge(better, worse, ());
                }
            }
        }
        draft.close()
    }

    /// An order over `values`, in which the first of each pair is better than the second. It costs
    /// what [`Self::from_chains`] does.
    ///
    /// # Errors
    /// As [`Self::from_chains`], or a pair names a value that is not among `values`.
    pub fn from_pairs<S: AsRef<str>>(
        values: impl IntoIterator<Item: AsRef<str>>,
        pairs: impl IntoIterator<Item = (S, S)>,
    ) -> Result<Self, Error> {
        let mut draft = Draft::default();
        for name in values {
            draft.declare(name.as_ref())?;
        }
        for (better, worse) in pairs {
            let (better, worse) = (draft.find(better.as_ref())?, draft.find(worse.as_ref())?);
            draft.graph.add_edge(better, worse, ());
        }
        draft.close()
    }

    /// What a row holds for this value. It is one hash lookup.
    ///
    /// # Errors
    /// [`Error::UnknownValue`], which suggests the nearest name. That costs a pass over the values.
    pub fn rank(&self, name: &str) -> Result<f64, Error> {
        let rank = self.0.ranks.get(name).ok_or_else(|| unknown(name, &self.0.names))?;
        Ok(*rank as f64)
    }

    /// The values, by rank. They are sorted by the longest chain above them, then as declared.
    pub fn values(&self) -> &[String] {
        &self.0.names
    }

    /// Whether every two values are comparable. Every algorithm takes such an order.
    pub fn is_chain(&self) -> bool {
        self.0.is_chain
    }

    /// Whether rank `a` is rank `b` or better, in constant time. Any rank past the last stands
    /// for the value that is worse than all.
    #[inline]
    pub fn at_least(&self, a: usize, b: usize) -> bool {
        let Closure { names, reach, stride, .. } = &*self.0;
        b >= names.len() || (a < names.len() && reach[a * stride + b])
    }

    /// Whether rank `a` is at least as good as some rank in a range. It tests 32 ranks at a time.
    pub fn at_least_any(&self, a: usize, ranks: Range<usize>) -> bool {
        let Closure { names, reach, stride, .. } = &*self.0;
        !ranks.is_empty()
            && (ranks.end > names.len() || (a < names.len() && reach[a * stride..][ranks].any()))
    }

    /// A rank's places in two linear extensions of the order, which disagree as far as they can. A
    /// value can beat another only if it is earlier in both, so an index may treat the places as two
    /// numeric columns, and confirm what it finds with [`at_least`](Self::at_least).
    #[inline]
    pub fn opposite_places(&self, rank: usize) -> [u32; 2] {
        self.0.places.get(rank).copied().unwrap_or([self.0.places.len() as u32; 2])
    }

    /// Tells apart orders that have the same values.
    pub(crate) fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for row in self.0.reach.as_raw_slice().chunks(self.0.stride / 32) {
            hasher.update(&row.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>());
        }
        hasher.finalize()
    }

    #[inline]
    pub(crate) fn holds(&self, value: f64) -> bool {
        let rank = value as usize;
        value == f64::INFINITY || (rank as f64 == value && rank < self.0.names.len())
    }
}

impl fmt::Debug for PartialOrder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.is_chain() { "a chain" } else { "a partial order" };
        write!(f, "PartialOrder({kind} of {} values)", self.values().len())
    }
}

fn unknown<'a>(name: &str, declared: impl IntoIterator<Item = &'a String>) -> Error {
    Error::UnknownValue {
        value: name.into(),
        nearest: crate::nearest_name(name, declared).0.into(),
    }
}

/// Edges run from the better value to the worse.
#[derive(Default)]
struct Draft {
    graph: DiGraph<String, ()>,
    nodes: HashMap<String, NodeIndex>,
}

impl Draft {
    fn declare(&mut self, name: &str) -> Result<NodeIndex, Error> {
        if let Some(&node) = self.nodes.get(name) {
            return Ok(node);
        }
        if self.nodes.len() == PartialOrder::MAX_VALUES {
            return Err(Error::TooManyValues);
        }
        Ok(*self.nodes.entry(name.into()).or_insert(self.graph.add_node(name.into())))
    }

    fn find(&self, name: &str) -> Result<NodeIndex, Error> {
        self.nodes.get(name).copied().ok_or_else(|| unknown(name, self.graph.node_weights()))
    }

    fn close(self) -> Result<PartialOrder, Error> {
        let by_rank = self.by_level()?;
        let (count, words) = (by_rank.len(), by_rank.len().div_ceil(32));
        let mut rank_of = vec![0; count];
        by_rank.iter().enumerate().for_each(|(rank, node)| rank_of[node.index()] = rank);

        let stride = 32 * words;
        let mut reach = BitVec::<u32>::repeat(false, count * stride);
        for (rank, &node) in by_rank.iter().enumerate().rev() {
            reach.set(rank * stride + rank, true);
            for worse in self.graph.neighbors(node).map(|worse| rank_of[worse.index()]) {
                if !reach[rank * stride + worse] {
                    let (above, below) = reach.as_raw_mut_slice().split_at_mut(worse * words);
                    above[rank * words..][..words]
                        .iter_mut()
                        .zip(below)
                        .for_each(|(own, theirs)| *own |= *theirs);
                }
            }
        }
        let names: Vec<String> = by_rank.iter().map(|&node| self.graph[node].clone()).collect();
        let ranks = names.iter().cloned().zip(0..).collect();
        let is_chain = (1..count).all(|rank| reach[(rank - 1) * stride + rank]);
        // The first extension is depth-first, and the second prefers whatever the first left for last.
        let first = self.linear_extension(&by_rank, &rank_of, |rank, freed_at| (freed_at, rank));
        let second = self.linear_extension(&by_rank, &rank_of, |rank, _| (first[rank], rank));
        let places = first.iter().zip(second).map(|(&first, second)| [first, second]).collect();
        Ok(PartialOrder(Arc::new(Closure { names, ranks, reach, stride, is_chain, places })))
    }

    /// Each rank's place in a list that always goes on with the unbeaten value of greatest
    /// priority. `priority` gets a rank, and the list's length when that rank became unbeaten.
    fn linear_extension(
        &self,
        by_rank: &[NodeIndex],
        rank_of: &[usize],
        priority: impl Fn(usize, u32) -> (u32, usize),
    ) -> Vec<u32> {
        let above = |&node| self.graph.neighbors_directed(node, Incoming).count();
        let mut waiting_for: Vec<usize> = by_rank.iter().map(above).collect();
        let unbeaten = (0..by_rank.len()).filter(|&rank| waiting_for[rank] == 0);
        let mut ready: BinaryHeap<_> = unbeaten.map(|rank| priority(rank, 0)).collect();
        let (mut places, mut listed) = (vec![0; by_rank.len()], 0);
        while let Some((_, rank)) = ready.pop() {
            places[rank] = listed;
            listed += 1;
            for worse in self.graph.neighbors(by_rank[rank]).map(|worse| rank_of[worse.index()]) {
                waiting_for[worse] -= 1;
                ready.extend((waiting_for[worse] == 0).then(|| priority(worse, listed)));
            }
        }
        places
    }

    fn by_level(&self) -> Result<Vec<NodeIndex>, Error> {
        let mut nodes = toposort(&self.graph, None).map_err(|_| self.cycle())?;
        let mut levels = vec![0; nodes.len()];
        for &node in &nodes {
            for worse in self.graph.neighbors(node) {
                levels[worse.index()] = usize::max(levels[worse.index()], levels[node.index()] + 1);
            }
        }
        nodes.sort_unstable_by_key(|node| (levels[node.index()], node.index()));
        if nodes.is_empty() { Err(Error::NoValues) } else { Ok(nodes) }
    }

    /// An edge within a strongly connected component lies on a cycle. The shortest way back closes it.
    fn cycle(&self) -> Error {
        let mut part_of = vec![0; self.graph.node_count()];
        for (part, nodes) in kosaraju_scc(&self.graph).iter().enumerate() {
            nodes.iter().for_each(|node| part_of[node.index()] = part);
        }
        let mut edges = self.graph.raw_edges().iter().map(|edge| (edge.source(), edge.target()));
        let (better, worse) = edges
            .find(|(a, b)| part_of[a.index()] == part_of[b.index()])
            .expect("there is a cycle");
        let (_, back) = astar(&self.graph, worse, |node| node == better, |_| 1, |_| 0)
            .expect("they share a part");
        Error::Cycle {
            values: [better].iter().chain(&back).map(|&node| self.graph[node].clone()).collect(),
        }
    }
}
