//! Puts passes in order, and takes out those that would change nothing.

use super::{BEGIN, COPY, END, Node, OUTPUT, Pipeline, Plan, Resource};
use crate::{Result, Scope};

/// Lets passes draw straight into the swapchain image, where a copy would only move their pixels.
pub(super) fn fold_copy(plan: &mut Plan) {
    let Some(copy) = plan.passes.iter().position(|pass| pass.color == Some(OUTPUT)) else { return };
    let pass = &plan.passes[copy];
    let [(_, source @ Resource::Image(image))] = &pass.inputs[..] else { return };
    let is_only_reader = plan.passes.iter().filter(|pass| pass.reads(source)).count() == 1;
    let is_drawn_later = plan.passes[copy..].iter().any(|pass| pass.color == Some(*image));
    let is_plain_copy = pass.kind.name == COPY && plan.images[*image].format.is_none();
    if !is_plain_copy || !is_only_reader || is_drawn_later || pass.depth.is_some() {
        return;
    }
    let image = *image;
    log::debug!("pass `{}` is skipped: its source is drawn in the swapchain image", pass.name);
    plan.passes.remove(copy);
    for pass in plan.passes.iter_mut().filter(|pass| pass.color == Some(image)) {
        pass.color = Some(OUTPUT);
    }
}

/// The parts of a frame: its own passes, then the views' passes between their two boundaries.
fn phase(pass: &Node) -> u8 {
    match (pass.kind.scope, pass.kind.name) {
        (Scope::Frame, _) => 0,
        (_, BEGIN) => 1,
        (_, END) => 3,
        _ => 2,
    }
}

/// Why the pass at `later` must follow the one at `earlier`, if it must.
fn dependency(plan: &Plan, later: usize, earlier: usize) -> Option<String> {
    let (pass, other) = (&plan.passes[later], &plan.passes[earlier]);
    let name = |resource| match resource {
        Resource::Image(image) => plan.images[image].name.clone(),
        Resource::Buffer(name) => name,
    };
    let shared = |resource: &Resource| earlier < later && pass.writes().any(|own| &own == resource);
    if let Some(resource) = other.writes().find(|resource| pass.reads(resource)) {
        Some(format!("reads `{}` from", name(resource)))
    } else if let Some(resource) = other.writes().find(shared) {
        Some(format!("draws to `{}` after", name(resource)))
    } else if pass.after.contains(&other.name) {
        Some("is `after`".into())
    } else {
        (phase(pass) > phase(other)).then(|| "is in a later part of the frame than".into())
    }
}

/// Sorts the passes so that each follows those that it depends on. Among passes that are ready, one
/// that continues the last render pass goes first, and then the file's order decides.
pub(super) fn sort(pipeline: &Pipeline, plan: &mut Plan) -> Result<()> {
    let count = plan.passes.len();
    let needs: Vec<Vec<_>> = (0..count)
        .map(|later| (0..count).map(|earlier| dependency(plan, later, earlier)).collect())
        .collect();
    let mut waiting: Vec<usize> = (0..count).collect();
    let mut sorted: Vec<Node> = Vec::new();
    while let Some(&first) = waiting.first() {
        let blocker = |pass: usize| {
            waiting.iter().find_map(|&other| Some((other, needs[pass][other].as_ref()?)))
        };
        let breaks_render_pass = |&pass: &usize| {
            let pass = &plan.passes[pass];
            sorted.last().is_none_or(|last| (last.color, last.depth) != (pass.color, pass.depth))
        };
        let ready = waiting.iter().copied().filter(|&pass| blocker(pass).is_none());
        if let Some(next) = ready.min_by_key(breaks_render_pass) {
            sorted.push(plan.passes[next].clone());
            waiting.retain(|&pass| pass != next);
            continue;
        }

        // Every pass waits for another, so following them for long enough ends up in a cycle.
        let start = (0..count).fold(first, |pass, _| blocker(pass).map_or(pass, |found| found.0));
        let mut message = format!("passes form a cycle: `{}`", plan.passes[start].name);
        let mut pass = start;
        while let Some((other, reason)) = blocker(pass) {
            let link = if pass == start { "" } else { ", which" };
            message += &format!("{link} {reason} `{}`", plan.passes[other].name);
            pass = other;
            if pass == start {
                break;
            }
        }
        return Err(pipeline.mistake(plan.passes[start].offset, message));
    }
    plan.passes = sorted;
    Ok(())
}

/// Takes out the passes whose results never reach the runtime. One that writes nothing stays.
pub(super) fn drop_unseen(plan: &mut Plan) {
    let mut needed = vec![Resource::Image(OUTPUT)];
    needed.extend(plan.submitted_depth.map(Resource::Image));
    for index in (0..plan.passes.len()).rev() {
        let pass = &plan.passes[index];
        if pass.writes().next().is_none() || pass.writes().any(|own| needed.contains(&own)) {
            needed.extend(pass.writes().chain(pass.inputs.iter().map(|input| input.1.clone())));
        } else {
            log::warn!("pass `{}` is skipped: no pass reads what it writes", pass.name);
            plan.passes.remove(index);
        }
    }
}
