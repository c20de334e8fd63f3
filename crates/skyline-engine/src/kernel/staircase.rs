//! The skyline of two columns, as an ordered map.
//!
//! It is a B-tree whose nodes are vectors, so that a staircase of a few steps is one small vector.
//! The standard `BTreeMap` would take three searches for what one descent does here.

/// A key of two columns, and what its owner keeps with it. Integers are searched faster than floats,
/// so an owner that never needs the values back gives their places among the floats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Step<V, T> {
    pub(crate) x: V,
    pub(crate) y: V,
    pub(crate) item: T,
}

/// Steps in which `x` strictly rises as `y` strictly falls. A step *covers* a key that it beats or
/// equals. Each operation takes logarithmic time, besides the steps that it evicts.
#[derive(Debug)]
pub(crate) enum Staircase<V, T> {
    Leaf(Vec<Step<V, T>>),
    Fork(Fork<V, T>),
}

/// No child of a fork is empty.
#[derive(Debug)]
pub(crate) struct Fork<V, T> {
    /// The `x` of each child's first step.
    starts: Vec<V>,
    children: Vec<Staircase<V, T>>,
}

impl<V, T> Default for Staircase<V, T> {
    fn default() -> Self {
        Self::Leaf(Vec::new())
    }
}

#[inline(always)]
fn count_up_to<V: PartialOrd, T>(steps: &[Step<V, T>], x: V) -> usize {
    // Steps with items are a stream's, and mostly out of the cache. A bisection would wait for each
    // of its misses in turn, where a count has them all under way at once.
    if size_of::<T>() > 0 {
        steps.iter().filter(|step| step.x <= x).count()
    } else {
        steps.partition_point(|step| step.x <= x)
    }
}

impl<V: Copy + PartialOrd, T: Copy> Staircase<V, T> {
    /// The lowest step that covers a key, if any step does.
    #[inline]
    pub(crate) fn covering(&self, x: V, y: V) -> Option<&Step<V, T>> {
        let mut node = self;
        loop {
            match node {
                Self::Fork(fork) => node = &fork.children[fork.child_for(x)],
                Self::Leaf(steps) => {
                    return steps[..count_up_to(steps, x)].last().filter(|step| step.y <= y);
                }
            }
        }
    }

    /// Adds a step, and calls `evict` with each step that it beats. If some step covers the new one,
    /// nothing changes, and that step is the error. A node splits when it has `fanout` entries.
    #[inline]
    pub(crate) fn offer(
        &mut self,
        step: Step<V, T>,
        fanout: usize,
        mut evict: impl FnMut(&Step<V, T>),
    ) -> Result<(), Step<V, T>> {
        self.insert(step, fanout, &mut evict)?;
        if self.entries() >= fanout {
            let root = std::mem::take(self);
            let mut fork = Fork { starts: vec![root.start()], children: vec![root] };
            fork.split(0);
            *self = Self::Fork(fork);
        }
        Ok(())
    }

    /// Removes the step at `x`, if there is one and its item `is_meant`.
    #[inline]
    pub(crate) fn remove(&mut self, x: V, is_meant: impl Fn(&T) -> bool) -> Option<Step<V, T>> {
        let removed = self.take(x, &is_meant);
        while let Self::Fork(fork) = self
            && fork.children.len() <= 1
        {
            *self = fork.children.pop().unwrap_or_default();
        }
        removed
    }

    /// Visits the steps in order of `x`.
    pub(crate) fn visit(&self, visit: &mut impl FnMut(&Step<V, T>)) {
        match self {
            Self::Leaf(steps) => steps.iter().for_each(visit),
            Self::Fork(fork) => fork.children.iter().for_each(|child| child.visit(visit)),
        }
    }

    /// Returns whether the new step is this node's last, and so may beat steps of the next node.
    #[inline(always)]
    fn insert(
        &mut self,
        step: Step<V, T>,
        fanout: usize,
        evict: &mut impl FnMut(&Step<V, T>),
    ) -> Result<bool, Step<V, T>> {
        let steps = match self {
            Self::Leaf(steps) => steps,
            Self::Fork(fork) => return fork.insert(step, fanout, evict),
        };
        let after = count_up_to(steps, step.x);
        let start = match steps[..after].last() {
            Some(before) if before.y <= step.y => return Err(*before),
            before => after - usize::from(before.is_some_and(|before| before.x == step.x)),
        };
        let end = after + steps[after..].iter().take_while(|next| next.y >= step.y).count();
        if start == end {
            steps.insert(start, step);
        } else {
            steps[start..end].iter().for_each(evict);
            steps[start] = step;
            if start + 1 < end {
                steps.drain(start + 1..end);
            }
        }
        Ok(start + 1 == steps.len())
    }

    #[inline(always)]
    fn take(&mut self, x: V, is_meant: &impl Fn(&T) -> bool) -> Option<Step<V, T>> {
        match self {
            Self::Fork(fork) => fork.take(x, is_meant),
            Self::Leaf(steps) => {
                let at = count_up_to(steps, x).checked_sub(1)?;
                (steps[at].x == x && is_meant(&steps[at].item)).then(|| steps.remove(at))
            }
        }
    }

    /// Evicts the steps at or above `y`, which are the node's first.
    fn trim(&mut self, y: V, evict: &mut impl FnMut(&Step<V, T>)) {
        match self {
            Self::Fork(fork) => fork.trim_from(0, y, evict),
            Self::Leaf(steps) => {
                let count = steps.iter().take_while(|step| step.y >= y).count();
                steps.drain(..count).for_each(|step| evict(&step));
            }
        }
    }

    #[inline]
    fn entries(&self) -> usize {
        match self {
            Self::Leaf(steps) => steps.len(),
            Self::Fork(fork) => fork.children.len(),
        }
    }

    fn start(&self) -> V {
        match self {
            Self::Leaf(steps) => steps[0].x,
            Self::Fork(fork) => fork.starts[0],
        }
    }
}

impl<V: Copy + PartialOrd, T: Copy> Fork<V, T> {
    /// The child that has the last step at or before `x`, or else the first child.
    #[inline(always)]
    fn child_for(&self, x: V) -> usize {
        self.starts.partition_point(|&start| start <= x).saturating_sub(1)
    }

    fn insert(
        &mut self,
        step: Step<V, T>,
        fanout: usize,
        evict: &mut impl FnMut(&Step<V, T>),
    ) -> Result<bool, Step<V, T>> {
        let at = self.child_for(step.x);
        let ends_child = self.children[at].insert(step, fanout, evict)?;
        if step.x < self.starts[at] {
            self.starts[at] = step.x;
        }
        if ends_child {
            self.trim_from(at + 1, step.y, evict);
        }
        let is_last = ends_child && at + 1 == self.children.len();
        if self.children[at].entries() >= fanout {
            self.split(at);
        }
        Ok(is_last)
    }

    fn take(&mut self, x: V, is_meant: &impl Fn(&T) -> bool) -> Option<Step<V, T>> {
        let at = self.child_for(x);
        let removed = self.children[at].take(x, is_meant)?;
        if self.starts[at] == x {
            self.refresh(at);
        }
        Some(removed)
    }

    fn trim_from(&mut self, at: usize, y: V, evict: &mut impl FnMut(&Step<V, T>)) {
        while let Some(child) = self.children.get_mut(at) {
            child.trim(y, evict);
            if self.refresh(at) {
                break;
            }
        }
    }

    /// Notes that a child has lost its first steps, and drops the child if it has no others. Returns
    /// whether the child stays.
    fn refresh(&mut self, at: usize) -> bool {
        let stays = self.children[at].entries() > 0;
        if stays {
            self.starts[at] = self.children[at].start();
        } else {
            self.starts.remove(at);
            self.children.remove(at);
        }
        stays
    }

    #[cold]
    fn split(&mut self, at: usize) {
        let half = self.children[at].entries() / 2;
        let upper = match &mut self.children[at] {
            Staircase::Leaf(steps) => Staircase::Leaf(steps.split_off(half)),
            Staircase::Fork(fork) => Staircase::Fork(Self {
                starts: fork.starts.split_off(half),
                children: fork.children.split_off(half),
            }),
        };
        self.starts.insert(at + 1, upper.start());
        self.children.insert(at + 1, upper);
    }
}

#[cfg(test)]
impl<V: Copy + PartialOrd, T: Copy> Staircase<V, T> {
    /// Checks the order of the steps, and each fork's starts.
    pub(crate) fn audit(&self, fanout: usize) {
        let mut last = None::<Step<V, T>>;
        self.visit(&mut |step| {
            assert!(last.replace(*step).is_none_or(|last| last.x < step.x && last.y > step.y));
        });
        assert!(self.entries() < fanout);
        if let Self::Fork(fork) = self {
            assert!(fork.children.iter().map(Self::start).eq(fork.starts.iter().copied()));
            fork.children.iter().for_each(|child| child.audit(fanout));
        }
    }
}
