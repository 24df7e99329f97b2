//! What may happen, how often, and the properties that must survive it.

use std::vec::Vec;

use stateright::{Model, Property};

use super::world::{Fibre, Light, World};
use crate::Path;
use crate::switchover::{Command, Mode};

pub const IN_ORDER: &str = "at most once and in order";
pub const NO_GAP: &str = "with no restart, none is skipped";
pub const RECOVERS: &str =
    "once faults stop, the ends agree on a path that works, and each frame is read or in doubt";

/// The bounds of one check. The four fibres may have any delays, and each host has its own clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub mode: Mode,
    /// Whether the handshake is still to come.
    pub starts_cold: bool,
    pub unplugged: Option<Path>,
    pub messages: [u8; 2],
    /// Frames that are lost, or passed by any number of later ones.
    pub strays: u8,
    pub duplicates: u8,
    /// Short and long waits.
    pub moments: u8,
    pub ages: u8,
    /// Cuts of one fibre, signalled or silent, and repairs.
    pub cuts: u8,
    pub repairs: u8,
    /// Which commands may be given, and how many.
    pub commands: &'static [Command],
    pub command_count: u8,
    pub restarts: u8,
    pub bug: Option<Bug>,
}

impl Bounds {
    pub const NONE: Self = Self {
        mode: Mode::OneForOne,
        starts_cold: false,
        unplugged: None,
        messages: [0; 2],
        strays: 0,
        duplicates: 0,
        moments: 0,
        ages: 0,
        cuts: 0,
        repairs: 0,
        commands: &[],
        command_count: 0,
        restarts: 0,
        bug: None,
    };

    /// How many more times the action may happen, if that is bounded.
    fn allowance(&mut self, action: Action) -> Option<&mut u8> {
        Some(match action {
            Action::Deliver(_) | Action::DeliverStray(_) => return None,
            Action::Stray(_) => &mut self.strays,
            Action::Duplicate(_) => &mut self.duplicates,
            Action::Send(index) => &mut self.messages[index],
            Action::Moment(_) => &mut self.moments,
            Action::Age(_) => &mut self.ages,
            Action::Light(_, Light::On) => &mut self.repairs,
            Action::Light(..) => &mut self.cuts,
            Action::Command(..) => &mut self.command_count,
            Action::Restart(_) => &mut self.restarts,
        })
    }
}

/// Faults planted around the ends, to show that the properties can fail.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Bug {
    SwitchesAreNotAnnounced,
    GapsAreAcknowledged,
    ReplaysAreRenumbered,
    BootIdIsReused,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    Deliver(usize),
    Stray(usize),
    Duplicate(usize),
    DeliverStray(usize),
    Send(usize),
    Moment(usize),
    Age(usize),
    Light(Fibre, Light),
    Command(usize, Command),
    Restart(usize),
}

impl Model for Bounds {
    type State = World;
    type Action = Action;

    fn init_states(&self) -> Vec<World> {
        std::vec![World::new(*self)]
    }

    fn actions(&self, world: &World, actions: &mut Vec<Action>) {
        actions.extend((0..world.strays.len()).map(Action::DeliverStray));
        for (index, host) in world.hosts.iter().enumerate() {
            for fibre in Path::BOTH.map(|path| (index, path)) {
                if let Some(oldest) = world.in_flight.iter().position(|frame| frame.0 == fibre) {
                    actions.extend(
                        [Action::Deliver, Action::Stray, Action::Duplicate].map(|act| act(oldest)),
                    );
                }
                let lights: &[_] = match world.lights[index][fibre.1] {
                    Light::On => &[Light::Cut, Light::CutSilently],
                    _ => &[Light::On],
                };
                actions.extend(lights.iter().map(|&light| Action::Light(fibre, light)));
            }
            actions.extend(host.has_room().then_some(Action::Send(index)));
            actions.extend([Action::Moment, Action::Age, Action::Restart].map(|act| act(index)));
            actions.extend(self.commands.iter().map(|&command| Action::Command(index, command)));
        }
        let mut left = world.left;
        actions.retain(|&action| left.allowance(action).is_none_or(|count| *count > 0));
    }

    fn next_state(&self, world: &World, action: Action) -> Option<World> {
        let mut world = world.clone();
        world.left.allowance(action).into_iter().for_each(|count| *count -= 1);
        world.apply(action);
        // Equal worlds must compare equal. The sort is stable.
        world.in_flight.sort_by_key(|frame| frame.0);
        world.strays.sort();
        Some(world)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        std::vec![
            Property::always(IN_ORDER, |_, world: &World| is_in_order(world)),
            Property::always(NO_GAP, |_, world: &World| {
                world.has_restarted
                    || world
                        .hosts
                        .iter()
                        .all(|host| (0..).zip(&host.read).all(|(number, &read)| number == read))
            }),
            Property::always(RECOVERS, |_, world: &World| {
                world.settled().is_some_and(|world| is_in_order(&world) && accounts_for_all(&world))
            }),
        ]
    }
}

fn is_in_order(world: &World) -> bool {
    world.hosts.iter().all(|host| host.read.is_sorted_by(|one, next| one < next))
}

fn accounts_for_all(world: &World) -> bool {
    world.hosts.iter().zip(world.hosts.iter().rev()).all(|(sender, reader)| {
        let is_in_doubt = |message| world.has_restarted && sender.in_doubt.contains(&message);
        (sender.first..sender.sent)
            .all(|message| reader.read.contains(&message) || is_in_doubt(message))
    })
}
