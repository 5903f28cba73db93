//! The edges of a state graph in compressed rows, for looking up the neighbours of a node.

use super::graph::{Edge, Graph};

/// The edges of the graph, grouped by one of their ends.
pub struct Adjacency {
    starts: Vec<u32>,
    /// The other end of each edge, and the justice conditions that it meets.
    others: Vec<u32>,
    marks: Vec<u32>,
}

impl Adjacency {
    /// `ends` gives the end of an edge to group by, which is below `nodes`, and then the other.
    pub fn new(graph: &Graph, nodes: usize, ends: impl Fn(Edge) -> (u32, u32)) -> Adjacency {
        // This is a counting sort. Counts are stored two places on, so that filling the rows leaves their starts.
        let mut starts = vec![0u32; nodes + 2];
        for &edge in &graph.edges {
            starts[ends(edge).0 as usize + 2] += 1;
        }
        for node in 2..starts.len() {
            starts[node] += starts[node - 1];
        }

        let mut others = vec![0; graph.edges.len()];
        let mut marks = vec![0; graph.marks.len()];
        for (index, &edge) in graph.edges.iter().enumerate() {
            let (node, other) = ends(edge);
            let place = &mut starts[node as usize + 1];
            others[*place as usize] = other;
            if let Some(&mark) = graph.marks.get(index) {
                marks[*place as usize] = mark;
            }
            *place += 1;
        }
        Adjacency { starts, others, marks }
    }

    pub fn of(&self, node: usize) -> &[u32] {
        &self.others[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    /// The other ends of those edges of `node` that meet the conditions in `mark`.
    pub fn marked(&self, node: usize, mark: u32) -> impl Iterator<Item = usize> {
        let places = self.starts[node] as usize..self.starts[node + 1] as usize;
        places.filter(move |&place| mark == 0 || self.marks[place] & mark != 0).map(|place| self.others[place] as usize)
    }
}
