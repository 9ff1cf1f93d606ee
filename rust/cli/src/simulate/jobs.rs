//! A model of map tasks, to show what placing data by weight does for local reads.
//!
//! A job has one task for each of its blocks. Every node asks for tasks at a steady rate, in
//! proportion to its weight. It gets one whose block has a replica on its host or, if none is left,
//! any other, which it must read across the network. No task waits for a better node.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use strew_audit::Domains;

use crate::output::words::share;

/// The size of a job. It is a short one, since remote reads come mostly at a job's end.
pub const TASKS_PER_NODE: usize = 4;

pub struct Jobs<'a> {
    hosts: &'a Domains,
    weights: &'a [f64],
    random: SmallRng,
    /// For each host, the tasks of the next job whose block has a replica there.
    local_tasks: Vec<Vec<usize>>,
    /// How many tasks the next job has so far.
    tasks: usize,
    done: u64,
    remote: u64,
}

impl<'a> Jobs<'a> {
    /// At least one weight is above 0.
    pub fn new(hosts: &'a Domains, weights: &'a [f64], seed: u64) -> Self {
        let (random, local_tasks) =
            (SmallRng::seed_from_u64(seed), vec![Vec::new(); hosts.names.len()]);
        Self { hosts, weights, random, local_tasks, tasks: 0, done: 0, remote: 0 }
    }

    /// Adds a block on these nodes to the next job, and runs the job once it is whole.
    pub fn add_block(&mut self, nodes: &[usize]) {
        nodes.iter().for_each(|&node| self.local_tasks[self.hosts.of[node]].push(self.tasks));
        self.tasks += 1;
        if self.tasks == TASKS_PER_NODE * self.weights.len() {
            self.run();
        }
    }

    /// The share of all tasks that read from another host.
    pub fn remote_share(mut self) -> f64 {
        // A part of a job would skew the figure, so it runs only if there is nothing else.
        if self.done == 0 {
            self.run();
        }
        share(self.remote, self.done)
    }

    fn run(&mut self) {
        // Times are never negative, so their bits sort as they do.
        let request = |time: f64, node: usize| Reverse((time.to_bits(), node));
        let mut requests = BinaryHeap::new();
        for (node, &weight) in self.weights.iter().enumerate().filter(|&(_, &weight)| weight > 0.0)
        {
            requests.push(request(self.random.random::<f64>() / weight, node));
        }
        let (mut started, mut oldest) = (vec![false; self.tasks], 0);
        for _ in 0..self.tasks {
            let Some(Reverse((time, node))) = requests.pop() else { break };
            requests.push(request(f64::from_bits(time) + 1.0 / self.weights[node], node));
            let local = &mut self.local_tasks[self.hosts.of[node]];
            let task = std::iter::from_fn(|| local.pop()).find(|&task| !started[task]);
            self.remote += u64::from(task.is_none());
            self.done += 1;
            while started[oldest] {
                oldest += 1;
            }
            started[task.unwrap_or(oldest)] = true;
        }
        self.local_tasks.iter_mut().for_each(Vec::clear);
        self.tasks = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::Jobs;
    use crate::simulate::uniform_cluster::one_rack_of;

    #[test]
    fn a_node_reads_remotely_as_far_as_its_weight_exceeds_its_blocks() {
        let topology = one_rack_of(2);
        let remote_share = |holders: [usize; 4]| {
            let mut jobs = Jobs::new(topology.hosts(), &[1.0, 3.0], 1);
            holders.iter().cycle().take(800).for_each(|&node| jobs.add_block(&[node]));
            jobs.remote_share()
        };
        assert_eq!(remote_share([0, 1, 1, 1]), 0.0);
        assert_eq!(remote_share([0, 0, 1, 1]), 0.25);
        assert_eq!(remote_share([0, 0, 0, 0]), 0.75);
    }
}
