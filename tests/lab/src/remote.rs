//! Monado's remote driver: a head and two Index controllers whose state arrives over TCP.

use std::io::{Read, Write};
use std::net::TcpStream;

use anyhow::Result;

use crate::PATIENCE;

const MAGIC: &[u8; 8] = b"mndrmt3\0";
const PACKET_SIZE: usize = 376;
/// Fields of view and poses for each eye, which Monado ignores unless told otherwise.
const EYE_OVERRIDES_SIZE: usize = 96;

/// A place in Monado's stage space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// A unit quaternion: x, y, z, w.
    pub orientation: [f32; 4],
    /// Metres.
    pub position: [f32; 3],
}

impl Pose {
    /// The pose at `position` that faces along -Z.
    pub const fn at(position: [f32; 3]) -> Self {
        Self { orientation: [0.0, 0.0, 0.0, 1.0], position }
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::at([0.0; 3])
    }
}

/// An Index controller and the hand that holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "inputs are named as in the interaction profile")]
pub struct Controller {
    /// Whether it is switched on and tracked.
    pub active: bool,
    /// Whether hand joints are reported.
    pub hand_tracking: bool,
    /// Both the grip and the aim pose.
    pub pose: Pose,
    pub linear_velocity: [f32; 3],
    pub angular_velocity: [f32; 3],
    /// From 0 (straight) to 1: little, ring, middle and index finger, then the thumb.
    pub finger_curls: [f32; 5],
    pub trigger: f32,
    pub trigger_click: bool,
    pub trigger_touch: bool,
    pub squeeze: f32,
    pub squeeze_force: f32,
    pub thumbstick: [f32; 2],
    pub thumbstick_click: bool,
    pub thumbstick_touch: bool,
    pub trackpad: [f32; 2],
    pub trackpad_force: f32,
    pub trackpad_touch: bool,
    pub system_click: bool,
    pub system_touch: bool,
    pub a_click: bool,
    pub a_touch: bool,
    pub b_click: bool,
    pub b_touch: bool,
}

/// All that a test can script. By default someone stands at the origin with both hands in view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Devices {
    /// The point between the eyes.
    pub head: Pose,
    /// The left hand.
    pub left: Controller,
    /// The right hand.
    pub right: Controller,
}

impl Default for Devices {
    fn default() -> Self {
        let hand =
            |x| Controller { active: true, pose: Pose::at([x, 1.45, -0.5]), ..Default::default() };
        Self { head: Pose::at([0.0, 1.6, 0.0]), left: hand(-0.2), right: hand(0.2) }
    }
}

/// The driver's `r_remote_data`, being written.
struct Packet(Vec<u8>);

impl Packet {
    fn new(devices: &Devices) -> Self {
        let mut packet = Self(MAGIC.to_vec());
        packet.0.extend([0; EYE_OVERRIDES_SIZE]);
        packet.pose(devices.head);
        packet.flags(&[false]);
        packet.controller(&devices.left);
        packet.controller(&devices.right);
        packet
    }

    fn controller(&mut self, hand: &Controller) {
        self.pose(hand.pose);
        self.floats(&hand.linear_velocity);
        self.floats(&hand.angular_velocity);
        self.floats(&hand.finger_curls);
        self.floats(&[hand.trigger, hand.squeeze, hand.squeeze_force]);
        self.floats(&hand.thumbstick);
        self.floats(&[hand.trackpad_force]);
        self.floats(&hand.trackpad);
        self.flags(&[
            hand.hand_tracking,
            hand.active,
            hand.system_click,
            hand.system_touch,
            hand.a_click,
            hand.a_touch,
            hand.b_click,
            hand.b_touch,
            hand.trigger_click,
            hand.trigger_touch,
            hand.thumbstick_click,
            hand.thumbstick_touch,
            hand.trackpad_touch,
        ]);
    }

    fn pose(&mut self, pose: Pose) {
        self.floats(&pose.orientation);
        self.floats(&pose.position);
    }

    fn floats(&mut self, values: &[f32]) {
        self.0.extend(values.iter().flat_map(|value| value.to_le_bytes()));
    }

    fn flags(&mut self, values: &[bool]) {
        self.0.extend(values.iter().copied().map(u8::from));
        self.0.resize(self.0.len().next_multiple_of(4), 0);
    }
}

/// A connection to the driver.
#[derive(Debug)]
pub(crate) struct Remote(TcpStream);

impl Remote {
    /// Takes the driver's greeting: its initial state, then its present one.
    pub(crate) fn new(mut stream: TcpStream) -> Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.read_exact(&mut [0; 2 * PACKET_SIZE])?;
        Ok(Self(stream))
    }

    pub(crate) fn send(&mut self, devices: &Devices) -> Result<()> {
        Ok(self.0.write_all(&Packet::new(devices).0)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_lie_where_the_driver_reads_them() {
        let mut devices = Devices::default();
        devices.left.squeeze = 0.25;
        devices.right.thumbstick = [0.5, -0.5];
        devices.right.a_click = true;
        let Packet(bytes) = Packet::new(&devices);
        let float = |at: usize| f32::from_le_bytes(bytes[at..at + 4].try_into().unwrap());

        assert_eq!(bytes.len(), PACKET_SIZE);
        assert_eq!(float(104 + 20), 1.6);
        assert_eq!(float(136 + 76), 0.25);
        assert_eq!(float(256 + 88), -0.5);
        assert_eq!(bytes[256 + 104..][..6], [0, 1, 0, 0, 1, 0]);
    }
}
