//! A SAT solver that reads circuits, and takes in each gate only when a question needs it.
//!
//! Gates become clauses by Tseitin's transformation. The solver itself is CaDiCaL.

use crate::budget::{Meter, Searched, Stop};
use crate::circuit::{Aig, Lit};

struct Terminator {
    budget: Meter,
    /// The solver cannot say how much work it does, so each of its polls is charged by its size.
    cost_per_poll: u64,
    stop: Option<Stop>,
}

impl cadical::Callbacks for Terminator {
    fn terminate(&mut self) -> bool {
        if self.stop.is_none() {
            self.stop = self.budget.spend(self.cost_per_poll).err();
        }
        self.stop.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sat {
    Yes,
    No,
}

pub struct Solver {
    solver: cadical::Solver<Terminator>,
    /// The solver's variable for each node, or 0.
    variables: Vec<i32>,
    count: i32,
    /// The activation literal of the last temporary clause.
    activation: Option<i32>,
    budget: Meter,
}

impl Solver {
    pub fn new(budget: &Meter) -> Solver {
        let mut solver = cadical::Solver::new();
        solver.set_callbacks(Some(Terminator { budget: budget.clone(), cost_per_poll: 0, stop: None }));
        // Variable 1 stands for node 0, which is false.
        solver.add_clause([-1]);
        Solver { solver, variables: vec![1], count: 1, activation: None, budget: budget.clone() }
    }

    fn known(&self, lit: Lit) -> Option<i32> {
        let variable = self.variables.get(lit.node()).copied().filter(|&variable| variable != 0)?;
        Some(if lit.is_negated() { -variable } else { variable })
    }

    /// The solver's literal for `root`, after adding the clauses of the gates under it that are new.
    fn literal(&mut self, aig: &Aig, root: Lit) -> i32 {
        if let Some(known) = self.known(root) {
            return known;
        }

        self.variables.resize(aig.len(), 0);
        let mut pending = Vec::new();
        let result = self.declare(root, &mut pending);
        while let Some(node) = pending.pop() {
            let output = self.variables[node.node()];
            if let Some(parts) = aig.as_mux(node) {
                let [select, then, otherwise] = parts.map(|part| self.declare(part, &mut pending));
                for (select, value) in [(select, then), (-select, otherwise)] {
                    self.solver.add_clause([-select, -value, output]);
                    self.solver.add_clause([-select, value, -output]);
                }
            } else if let Some(operands) = aig.operands(node) {
                let [left, right] = <[Lit; 2]>::from(operands).map(|operand| self.declare(operand, &mut pending));
                self.solver.add_clause([-output, left]);
                self.solver.add_clause([-output, right]);
                self.solver.add_clause([output, -left, -right]);
            }
        }
        result
    }

    fn declare(&mut self, lit: Lit, pending: &mut Vec<Lit>) -> i32 {
        if self.variables[lit.node()] == 0 {
            self.count += 1;
            self.variables[lit.node()] = self.count;
            pending.push(lit.positive());
        }
        self.known(lit).expect("the node has just been given a variable")
    }

    /// Requires that one of `lits` holds.
    pub fn add_clause(&mut self, aig: &Aig, lits: impl IntoIterator<Item = Lit>) {
        let clause: Vec<i32> = lits.into_iter().map(|lit| self.literal(aig, lit)).collect();
        self.solver.add_clause(clause);
    }

    pub fn require(&mut self, aig: &Aig, lit: Lit) {
        for part in aig.conjuncts([lit]) {
            self.add_clause(aig, [part]);
        }
    }

    pub fn solve(&mut self, aig: &Aig, assumptions: impl IntoIterator<Item = Lit>) -> Searched<Sat> {
        self.solve_with(aig, assumptions, &[])
    }

    /// Also requires, for this question only, that one of `clause` holds. An empty one requires nothing.
    pub fn solve_with(
        &mut self,
        aig: &Aig,
        assumptions: impl IntoIterator<Item = Lit>,
        clause: &[Lit],
    ) -> Searched<Sat> {
        let before = self.count;
        if let Some(activation) = self.activation.take() {
            self.solver.add_clause([-activation]);
        }

        let mut assumptions: Vec<i32> = assumptions.into_iter().map(|lit| self.literal(aig, lit)).collect();
        if !clause.is_empty() {
            let clause: Vec<i32> = clause.iter().map(|&lit| self.literal(aig, lit)).collect();
            self.count += 1;
            self.solver.add_clause(clause.into_iter().chain([-self.count]));
            self.activation = Some(self.count);
            assumptions.insert(0, self.count);
        }

        self.budget.spend(5000 + 20 * self.count as u64 + 500 * (self.count - before) as u64)?;
        self.terminator().cost_per_poll = 2000 + self.count as u64;
        match self.solver.solve_with(assumptions) {
            Some(true) => Ok(Sat::Yes),
            Some(false) => Ok(Sat::No),
            None => Err(self.terminator().stop.take().expect("only the meter interrupts the solver")),
        }
    }

    fn terminator(&mut self) -> &mut Terminator {
        self.solver.get_callbacks().expect("the terminator is set when the solver is made")
    }

    /// Whether the last "no" rests on the assumption `lit`.
    pub fn needed(&self, lit: Lit) -> bool {
        self.known(lit).is_some_and(|literal| self.solver.failed(literal))
    }

    /// The value of a leaf in the last solution. A leaf that nothing has asked about is false.
    pub fn value(&self, leaf: Lit) -> bool {
        let positive = self.known(leaf.positive()).filter(|&variable| variable <= self.solver.max_variable());
        positive.is_some_and(|variable| self.solver.value(variable) == Some(true)) != leaf.is_negated()
    }
}
