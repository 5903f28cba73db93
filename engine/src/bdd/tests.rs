//! The kernel against oxidd, on random operations with collections and reorderings in between.

use oxidd::bdd::BDDFunction;
use oxidd::{BooleanFunction, BooleanFunctionQuant, Manager as _, ManagerRef};

use super::{Bdd, Local, Manager, Stage, Var};
use crate::budget::{Meter, Stop, Terms};
use crate::tuning::Tuning;

const SLOTS: usize = 5;

/// Every other seed collects, sifts and abandons operations all the time.
fn budget(seed: u64) -> Meter {
    Meter::with_tuning(if seed.is_multiple_of(2) { Tuning::default() } else { Tuning::minimal() })
}

fn all_vars() -> impl Iterator<Item = Var> {
    (0..SLOTS).flat_map(|slot| [Var::now(slot), Var::next(slot)])
}

fn table(manager: &Manager, f: &Bdd) -> Vec<bool> {
    (0..1 << (2 * SLOTS)).map(|row| manager.holds(f, |var| row >> var.index() & 1 == 1)).collect()
}

fn oracle_table(f: &BDDFunction) -> Vec<bool> {
    (0..1 << (2 * SLOTS)).map(|row| f.eval(all_vars().map(|var| (var.0, row >> var.index() & 1 == 1)))).collect()
}

#[test]
fn operations_agree_with_oxidd() {
    for seed in 0..20 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut order: Vec<u32> = (0..SLOTS as u32).collect();
        random.shuffle(&mut order);
        let (mut manager, oracle) = (Manager::new(order, &budget(seed)), oxidd::bdd::new_manager(1 << 18, 1 << 12, 1));
        let mut pool: Vec<(Bdd, BDDFunction)> = oracle.with_manager_exclusive(|oracle| {
            oracle.add_vars(2 * SLOTS as u32);
            all_vars().map(|var| (manager.cube([var]), BDDFunction::var(oracle, var.0).unwrap())).collect()
        });
        for round in 0..150 {
            let [a, b, c] = [(); 3].map(|()| pool[random.usize(..pool.len())].clone());
            let (x, y) = (&pool[random.usize(..SLOTS)], &pool[random.usize(SLOTS..2 * SLOTS)]);
            let cube = (manager.and(&x.0, &y.0).unwrap(), x.1.and(&y.1).unwrap());
            let (ours, theirs) = match random.u8(..5) {
                0 => (manager.minus(&a.0, &b.0), a.1.and(&b.1.not().unwrap())),
                1 => (manager.or(&a.0, &b.0), a.1.or(&b.1)),
                2 => (manager.ite(&a.0, &b.0.not(), &b.0), a.1.xor(&b.1)),
                3 => (manager.ite(&a.0, &b.0, &c.0), a.1.ite(&b.1, &c.1)),
                _ => (
                    manager.and_exists(&a.0, &Stage { relation: b.0.clone(), cube: cube.0 }),
                    a.1.and(&b.1).unwrap().exists(&cube.1),
                ),
            };
            let (ours, theirs) = (ours.unwrap(), theirs.unwrap());
            if round % 25 == 24 {
                manager.tidy().unwrap();
                manager.reorder(u64::MAX / 2).unwrap();
                manager.tidy().unwrap();
            }
            let rows = table(&manager, &ours);
            assert_eq!(rows, oracle_table(&theirs), "seed {seed}, round {round}");
            assert_eq!(manager.count(&ours, 2 * SLOTS), rows.iter().filter(|&&row| row).count().into());
            assert_eq!(manager.intersects(&a.0, &ours).unwrap(), a.1.and(&theirs).unwrap().satisfiable());
            let restricted = manager.restrict(&ours, &c.0).unwrap();
            assert_eq!(manager.and(&restricted, &c.0), manager.and(&ours, &c.0));
            // Equal functions must be the same node, also after reordering.
            assert!(pool.iter().all(|(other, its)| (*other == ours) == (*its == theirs)));
            pool.push((ours, theirs));
        }
    }
}

/// A random function of `vars`.
fn function(manager: &mut Manager, random: &mut fastrand::Rng, vars: &[Var], terms: usize) -> Bdd {
    (0..terms).fold(Bdd::FALSE, |so_far, _| {
        let term = manager.minterm(vars.iter().map(|&var| (var, random.bool())));
        manager.or(&so_far, &term).unwrap()
    })
}

#[test]
fn images_and_saturation_agree_with_plain_search() {
    for seed in 0..60 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut manager = Manager::new((0..SLOTS as u32).collect(), &budget(seed));
        let state: Vec<Var> = (0..SLOTS).map(Var::now).collect();
        let start = function(&mut manager, &mut random, &state, 2);
        let members = |manager: &Manager, set: &Bdd| -> Vec<usize> {
            (0..1 << SLOTS).filter(|bits| manager.holds(set, |var| bits >> var.slot() & 1 == 1)).collect()
        };
        let (mut events, mut edges) = (Vec::new(), Vec::new());
        for _ in 0..4 {
            let slots = random.choose_multiple(0..SLOTS, 3);
            let vars: Vec<Var> = slots
                .iter()
                .map(|&slot| Var::now(slot))
                .chain(slots[1..].iter().map(|&slot| Var::next(slot)))
                .collect();
            let relation = function(&mut manager, &mut random, &vars, 7);
            let changed = 1 << slots[1] | 1 << slots[2];
            let is_step = |&(from, to): &(usize, usize)| {
                (from ^ to) & !changed == 0
                    && manager.holds(&relation, |var| if var.is_next() { to } else { from } >> var.slot() & 1 == 1)
            };
            let steps: Vec<(usize, usize)> =
                (0..1 << SLOTS).flat_map(|from| (0..1 << SLOTS).map(move |to| (from, to))).filter(is_step).collect();
            let [forward, backward] = [Var::now, Var::next].map(|var| Stage {
                relation: relation.clone(),
                cube: manager.cube(slots[1..].iter().map(|&slot| var(slot))),
            });
            let (sources, image, preimage) = (
                members(&manager, &start),
                manager.forward(&start, &forward).unwrap(),
                manager.backward(&start, &backward).unwrap(),
            );
            let expect = |test: &dyn Fn(usize, usize) -> bool| {
                (0..1 << SLOTS).filter(|&other| sources.iter().any(|&source| test(source, other))).collect::<Vec<_>>()
            };
            assert_eq!(
                members(&manager, &image),
                expect(&|source, other| steps.contains(&(source, other))),
                "seed {seed}"
            );
            assert_eq!(
                members(&manager, &preimage),
                expect(&|source, other| steps.contains(&(other, source))),
                "seed {seed}"
            );
            edges.extend(steps);
            events.push(([forward], slots.into_iter().map(Var::now).collect::<Vec<_>>()));
        }
        let mut expected = members(&manager, &start);
        while let Some(&(_, new)) = edges.iter().find(|(from, to)| expected.contains(from) && !expected.contains(to)) {
            expected.push(new);
        }
        expected.sort_unstable();
        let (mut reached, events): (Bdd, Vec<Local<'_>>) =
            (start, events.iter().map(|(stages, touches)| Local { stages, touches }).collect());
        let mut tries = 1;
        while !manager.saturate(&mut reached, &events).unwrap() {
            // A caller may do other work between two tries, which can bring on a collection.
            manager.tidy().unwrap();
            tries += 1;
            assert!(tries < 1000, "saturation makes no progress with seed {seed}");
        }
        assert_eq!(members(&manager, &reached), expected, "seed {seed}");
    }
}

/// Pairs of equal bits, with all the first ones above all the second ones: exponential until it is reordered.
fn far_apart(manager: &mut Manager, pairs: usize) -> Result<Bdd, Stop> {
    (0..pairs).try_fold(Bdd::TRUE, |so_far, at| {
        let (a, b) = (manager.cube([Var::now(at)]), manager.cube([Var::now(at + pairs)]));
        manager.ite(&a, &b, &b.not()).and_then(|same| manager.and(&so_far, &same))
    })
}

#[test]
fn reordering_rescues_a_bad_order() {
    let mut manager = Manager::new((0..80).collect(), &Meter::default());
    let equal = far_apart(&mut manager, 40).unwrap();
    assert_eq!(manager.count(&equal, 80), (1u64 << 40).into());
    assert!(manager.statistics().peak_nodes < 2_000_000);
}

#[test]
fn minimal_tuning_collects_and_sifts_a_tiny_diagram() {
    let mut manager = Manager::new((0..6).collect(), &Meter::with_tuning(Tuning::minimal()));
    let equal = far_apart(&mut manager, 3).unwrap();

    assert_eq!(manager.count(&equal, 6), 8u8.into());
    assert!(manager.statistics().collections > 0);
    assert!(manager.statistics().reorderings > 0);
}

#[test]
fn a_stopped_operation_leaves_the_manager_usable() {
    let budget = Meter::default();
    let mut manager = Manager::new((0..40).collect(), &budget);
    budget.set_terms(Terms { effort: Some(100_000), ..Terms::default() });
    assert_eq!(far_apart(&mut manager, 20), Err(Stop::Effort));
    budget.set_terms(Terms::default());
    let equal = far_apart(&mut manager, 20).unwrap();
    assert_eq!(manager.count(&equal, 40), (1u64 << 20).into());
}
