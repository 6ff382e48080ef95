//! The Vulkan binding, on a real device.

use std::time::Duration;

use ash::vk;
use xr_raw::{Client, Graphics, XrResult, call, new, ok, xr};
use xr_sim::{Headset, Simulator};

use crate::{COLOR, expect_violation};

fn connected() -> (Simulator, Client) {
    let sim = Simulator::new(Headset::quest2());
    let mut client = Client::new(sim.entry_point());
    client.connect(&[]);
    (sim, client)
}

#[test]
#[should_panic(expected = "left: -7")] // VK_ERROR_EXTENSION_NOT_PRESENT, beside XR_SUCCESS.
fn an_extension_that_the_runtime_needs_and_the_driver_lacks_fails_in_vulkan() {
    let (sim, mut client) = connected();
    sim.set_quirks(|quirks| quirks.vulkan_device_extensions.push("VK_EXT_none_such".into()));
    client.create_device(Graphics::Real);
}

#[test]
fn an_adapter_that_does_not_exist_is_a_failure_of_the_runtime() {
    let (sim, mut client) = connected();
    client.create_device(Graphics::Real);
    sim.set_quirks(|quirks| quirks.adapter = Some(99));
    let vulkan_instance = client.vulkan.binding().instance;
    let info = new!(VulkanGraphicsDeviceGetInfoKHR { system_id: client.system, vulkan_instance });
    let result =
        call!(client, GetVulkanGraphicsDevice2KHR(client.instance, &info, &mut std::ptr::null()));
    assert_eq!(result, XrResult::ERROR_RUNTIME_FAILURE);
    sim.assert_no_violations();
}

#[test]
fn a_busy_queue_times_a_wait_out_and_makes_destroying_the_swapchain_a_violation() {
    let (sim, mut client) = connected();
    sim.set_quirks(|quirks| quirks.demands_idle_queue = true);
    // On the virtual clock a wait lasts a minute, however short its timeout.
    sim.set_pacing(xr_sim::Pacing::RealTime);
    client.create_device(Graphics::Real);
    client.create_session();
    let [idle, busy] = [(); 2].map(|()| client.chain(COLOR, [4, 4]));
    client.with_image(idle, |_| ());
    client.vulkan.wait_idle();
    ok!(client, DestroySwapchain(idle.handle));
    sim.assert_no_violations();

    let device = client.vulkan.device();
    // SAFETY: the event holds the queue up until it is set, and all is destroyed once it is idle.
    unsafe {
        let gate = device.create_event(&Default::default(), None).unwrap();
        let (host, all) = (vk::PipelineStageFlags::HOST, vk::PipelineStageFlags::ALL_COMMANDS);
        let pool = client.vulkan.submit(|_, commands| {
            device.cmd_wait_events(commands, &[gate], host, all, &[], &[], &[])
        });
        client.acquire(busy).unwrap();
        let briefly = new!(SwapchainImageWaitInfo { timeout: xr::Duration::from_nanos(1000) });
        let waited = call!(client, WaitSwapchainImage(busy.handle, &briefly));
        std::thread::scope(|scope| {
            // The call reports the violation first, and then waits for the queue.
            scope.spawn(|| {
                let start = std::time::Instant::now();
                while sim.violations().is_empty() && start.elapsed().as_secs() < 30 {
                    std::thread::sleep(Duration::from_millis(1));
                }
                device.set_event(gate).unwrap();
            });
            ok!(client, DestroySwapchain(busy.handle));
        });
        client.vulkan.wait_idle();
        device.destroy_command_pool(pool, None);
        device.destroy_event(gate, None);
        assert_eq!(waited, XrResult::TIMEOUT_EXPIRED);
    }
    expect_violation(&sim, "still working");
}
