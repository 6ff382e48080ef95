//! On Vulkan a submission waits for the runtime. Any thread may use a Direct3D 12 queue.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

use anyhow::Result;
use xr_sim::{Call, Fault, Headset, Loss};

use super::rig::Rig;
use super::version::wgpu;

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

#[test]
#[cfg_attr(windows, ignore = "it fails under Wine")]
fn another_thread_may_submit_all_the_time() -> Result<()> {
    let mut rig = Rig::start(Headset::index(), |_| ())?;
    let (gpu, sim) = (rig.gpu(), rig.sim.clone());
    sim.inject(Fault::delay(Call::EndFrame, Duration::from_millis(20)).forever());
    let (stop, met, overtaken) = (AtomicBool::new(false), AtomicU32::new(0), AtomicU32::new(0));
    let ending = || {
        let before = sim.call_count(Call::EndFrame);
        let is_inside = sim.queue_holder() == Some(Call::EndFrame);
        (is_inside && before == sim.call_count(Call::EndFrame)).then_some(before)
    };

    std::thread::scope(|scope| {
        scope.spawn(|| {
            let buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: 256,
                usage: wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            });
            while !stop.load(Relaxed) {
                gpu.queue().write_buffer(&buffer, 0, &[1; 256]);
                let before = ending();
                gpu.queue().submit([]);
                met.fetch_add(before.is_some().into(), Relaxed);
                overtaken.fetch_add((before.is_some() && before == ending()).into(), Relaxed);
            }
        });
        let _stop = SetOnDrop(&stop);
        rig.until("submissions during xrEndFrame", |_| met.load(Relaxed) >= 5)?;
        rig.sim.lose_session(Loss::Sudden);
        rig.check_picture()
    })?;

    // A submission that began and ended within one call of the runtime's did not wait for it.
    assert_eq!(overtaken.into_inner() == 0, !cfg!(windows));
    assert_eq!(rig.devices(), 1);
    drop(gpu);
    rig.finish()
}
