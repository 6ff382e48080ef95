use windows::Win32::Graphics::Direct3D::D3D_FEATURE_LEVEL;
use windows::Win32::Graphics::Direct3D12::*;
use windows::Win32::Graphics::Dxgi::Common::*;
use windows::core::{Interface, Result};
use xr_raw::{Chain, Client, XrResult, layers, list, new, ok, xr};
use xr_sim::{Headset, Simulator};

use crate::{COLOR, expect_violation};

struct Gpu {
    device: ID3D12Device,
    queue: ID3D12CommandQueue,
}

impl Gpu {
    fn new(level: i32) -> Result<Self> {
        let mut device: Option<ID3D12Device> = None;
        // SAFETY: every pointer is to a live local.
        unsafe {
            D3D12CreateDevice(None, D3D_FEATURE_LEVEL(level), &mut device)?;
            let device = device.unwrap();
            Ok(Self { queue: device.CreateCommandQueue(&Default::default())?, device })
        }
    }

    /// Clears one array layer, and waits.
    fn clear(&self, texture: &ID3D12Resource, layer: u32, color: [f32; 4]) -> Result<()> {
        let slice =
            D3D12_TEX2D_ARRAY_RTV { FirstArraySlice: layer, ArraySize: 1, ..Default::default() };
        let view = D3D12_RENDER_TARGET_VIEW_DESC {
            Format: DXGI_FORMAT_R8G8B8A8_UNORM_SRGB,
            ViewDimension: D3D12_RTV_DIMENSION_TEXTURE2DARRAY,
            Anonymous: D3D12_RENDER_TARGET_VIEW_DESC_0 { Texture2DArray: slice },
        };
        let heap = D3D12_DESCRIPTOR_HEAP_DESC {
            Type: D3D12_DESCRIPTOR_HEAP_TYPE_RTV,
            NumDescriptors: 1,
            ..Default::default()
        };
        let (device, direct) = (&self.device, D3D12_COMMAND_LIST_TYPE_DIRECT);
        // SAFETY: everything used lives until the fence has been reached.
        unsafe {
            let heap: ID3D12DescriptorHeap = device.CreateDescriptorHeap(&heap)?;
            let target = heap.GetCPUDescriptorHandleForHeapStart();
            device.CreateRenderTargetView(texture, Some(&view), target);
            let allocator: ID3D12CommandAllocator = device.CreateCommandAllocator(direct)?;
            let list: ID3D12GraphicsCommandList =
                device.CreateCommandList(0, direct, &allocator, None)?;
            list.ClearRenderTargetView(target, &color, None);
            list.Close()?;
            self.queue.ExecuteCommandLists(&[Some(list.cast()?)]);
            let fence: ID3D12Fence = device.CreateFence(0, D3D12_FENCE_FLAG_NONE)?;
            self.queue.Signal(&fence, 1)?;
            fence.SetEventOnCompletion(1, Default::default())
        }
    }
}

#[test]
fn typeless_textures_are_drawn_to_and_read_back() -> Result<()> {
    let sim = Simulator::new(Headset::quest2().scaled(0.02));
    let mut client = Client::new(sim.entry_point());
    client.connect(&["XR_KHR_D3D12_enable"]);
    let mut needs = new!(GraphicsRequirementsD3D12KHR);
    ok!(client, GetD3D12GraphicsRequirementsKHR(client.instance, client.system, &mut needs));
    let gpu = Gpu::new(needs.min_feature_level)?;
    let binding =
        new!(GraphicsBindingD3D12KHR { device: gpu.device.as_raw(), queue: gpu.queue.as_raw() });
    sim.set_quirks(|quirks| quirks.adapter = Some(99));
    assert_eq!(client.create_session_with(&binding), XrResult::ERROR_GRAPHICS_DEVICE_INVALID);
    expect_violation(&sim, "another adapter");
    sim.set_quirks(|quirks| quirks.adapter = None);
    assert_eq!(client.create_session_with(&binding), XrResult::SUCCESS);
    client.start();

    let format = DXGI_FORMAT_R8G8B8A8_UNORM_SRGB.0.into();
    let info = xr::SwapchainCreateInfo { format, array_size: 2, ..Chain::describe(COLOR, [9, 7]) };
    let chain = client.chain_from(info).unwrap();
    let images =
        list!(client, EnumerateSwapchainImages(chain.handle), new!(SwapchainImageD3D12KHR));
    sim.keep_pictures(true);
    for _ in 0..4 {
        client.with_image(chain, |index| {
            // SAFETY: the runtime keeps the texture alive with its swapchain.
            let texture =
                unsafe { ID3D12Resource::from_raw_borrowed(&images[index as usize].texture) }
                    .unwrap();
            // SAFETY: the call takes no arguments.
            assert_eq!(unsafe { texture.GetDesc() }.Format, DXGI_FORMAT_R8G8B8A8_TYPELESS);
            gpu.clear(texture, 0, [0.5, 0.0, 0.0, 1.0]).unwrap();
            gpu.clear(texture, 1, [0.0, 0.0, 1.0, 1.0]).unwrap();
        });
        let time = client.open_frame();
        client.end_frame(time, layers![client.stereo(chain, time).layer()]);
    }
    let [left, right] = [0, 1].map(|eye| sim.picture(eye).unwrap().pixel(20, 30));
    assert!(matches!(left, [187 | 188, 0, 0]) && right == [0, 0, 255], "{left:?} {right:?}");
    sim.assert_no_violations();
    Ok(())
}
