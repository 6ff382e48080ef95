//! Paces the app as a slow headset would, and times its frames.
//!
//! CPU time is that of all of the process's threads. GPU time runs from the start of the frame's
//! submission to a timestamp that follows the render graph, and so holds the copy to the runtime.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::render::renderer::{
    PendingCommandBuffers, RenderDevice, RenderGraphSystems, RenderQueue,
};
use bevy::render::{Render, RenderApp, RenderSystems};
use xr_wgpu::wgpu30::wgpu::{self, BufferUsages};

/// Long enough that no frame waits for the GPU, which a driver may do by spinning.
const PERIOD: Duration = Duration::from_millis(25);
const WARM_UP: u32 = 100;
const FRAMES: u32 = 200;

#[derive(Resource, Default)]
struct Clock {
    frame: u32,
    stamps: Option<wgpu::QuerySet>,
    cpu: Vec<Duration>,
    is_done: Arc<AtomicBool>,
}

pub(crate) fn add(app: &mut App) {
    let (clock, mut last) = (Clock::default(), Instant::now());
    let is_done = clock.is_done.clone();
    app.add_systems(Last, move |mut exit: MessageWriter<AppExit>| {
        std::thread::sleep(PERIOD.saturating_sub(last.elapsed()));
        last = Instant::now();
        exit.write_batch(is_done.load(Ordering::Relaxed).then_some(AppExit::Success));
    });
    app.sub_app_mut(RenderApp)
        .insert_resource(clock)
        .add_systems(RenderGraph, begin.before(RenderGraphSystems::Render))
        .add_systems(RenderGraph, end.after(RenderGraphSystems::Finish))
        .add_systems(Render, report.after(RenderSystems::Render));
}

impl Clock {
    fn stamp(&mut self, device: &RenderDevice, side: u32) -> Option<wgpu::CommandBuffer> {
        let frame = self.frame.checked_sub(WARM_UP).filter(|&frame| frame < FRAMES)?;
        let all = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2 * FRAMES,
        };
        let stamps = self.stamps.get_or_insert_with(|| device.wgpu_device().create_query_set(&all));
        let mut encoder = device.create_command_encoder(&default());
        encoder.write_timestamp(stamps, 2 * frame + side);
        Some(encoder.finish())
    }
}

fn begin(
    mut clock: ResMut<Clock>,
    device: Res<RenderDevice>,
    mut all: ResMut<PendingCommandBuffers>,
) {
    all.push(clock.stamp(&device, 0));
}

fn end(mut clock: ResMut<Clock>, device: Res<RenderDevice>, queue: Res<RenderQueue>) {
    queue.submit(clock.stamp(&device, 1));
}

fn report(mut clock: ResMut<Clock>, device: Res<RenderDevice>, queue: Res<RenderQueue>) -> Result {
    clock.frame += 1;
    clock.cpu.push(cpu_time::ProcessTime::now().as_duration());
    let Some(stamps) = clock.stamps.as_ref().filter(|_| clock.frame == WARM_UP + FRAMES) else {
        return Ok(());
    };
    let size = 16 * u64::from(FRAMES);
    let [resolved, readable] = [
        BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC,
        BufferUsages::MAP_READ | BufferUsages::COPY_DST,
    ]
    .map(|usage| {
        device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    });
    let mut encoder = device.create_command_encoder(&default());
    encoder.resolve_query_set(stamps, 0..2 * FRAMES, &resolved, 0);
    encoder.copy_buffer_to_buffer(&resolved, 0, &readable, 0, size);
    queue.submit([encoder.finish()]);
    readable.map_async(wgpu::MapMode::Read, .., |_| ());
    device.poll(wgpu::PollType::wait_indefinitely())?;

    let ticks: Vec<u64> = bytemuck::cast_slice(&readable.get_mapped_range(..)?).to_vec();
    let tick = f64::from(queue.get_timestamp_period()) / 1e6;
    let gpu = median(ticks.chunks(2).map(|pair| (pair[1] - pair[0]) as f64 * tick));
    let steps = clock.cpu[WARM_UP as usize..].windows(2);
    let cpu = median(steps.map(|pair| (pair[1] - pair[0]).as_secs_f64() * 1e3));
    println!("CPU {cpu:.3} ms, GPU {gpu:.3} ms");
    clock.is_done.store(true, Ordering::Relaxed);
    Ok(())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
