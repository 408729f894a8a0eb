//! A state as JSON, for `--state-every` and the inspector.

use kumpu_saved::json_number as number;
use serde_json::{Value as Json, json};

use crate::{Entity, Kind, Player, PlayerId, State, Type, Value, rotation_to_lua};

impl State {
    /// The `state` event.
    pub fn to_json(&self) -> Json {
        self.json(&|_, value, _| value.clone(), self.entities.len().into())
    }

    /// All that the seat `me` may see, each entity included.
    pub fn json_for(&self, me: Option<PlayerId>) -> Json {
        let hide = |ty: &Type, value: &Value, owner| ty.hide(value, self.viewer(me, owner));
        let entity = |entity: &Entity| {
            let (traits, motion) = (&entity.traits, &entity.motion);
            let mut json = json!({
                "id": entity.id,
                "name": traits.name,
                "tag": traits.tag,
                "owner": traits.owner,
                "position": vector(motion.position),
                "rotation": vector(rotation_to_lua(motion.rotation)),
                "velocity": vector(motion.velocity),
            });
            if let Some(script) = &entity.script {
                let (props, state) = (&script.behaviour.props, &script.behaviour.state);
                json["behaviour"] = json!(script.behaviour.path);
                json["props"] = typed(props, &hide(props, &script.props, traits.owner));
                json["state"] = typed(state, &hide(state, &script.state, traits.owner));
            }
            json
        };
        self.json(&hide, self.entities.iter().map(entity).collect())
    }

    fn json(
        &self,
        hide: &dyn Fn(&Type, &Value, Option<PlayerId>) -> Value,
        entities: Json,
    ) -> Json {
        let (of_match, of_player) = (&self.schema.state, &self.schema.player);
        let player = |Player { who, fields, .. }: &Player| {
            let fields = typed(of_player, &hide(of_player, fields, Some(who.id)));
            json!({ "id": who.id, "name": who.name, "seat": who.seat, "fields": fields })
        };
        json!({
            "tick": self.tick,
            "state": typed(of_match, &hide(of_match, &self.fields, None)),
            "players": self.players.iter().map(player).collect::<Json>(),
            "entities": entities,
        })
    }
}

fn typed(ty: &Type, value: &Value) -> Json {
    match (&ty.kind, value) {
        (Kind::List(of), Value::List(items)) => items.iter().map(|item| typed(of, item)).collect(),
        (Kind::Map(keys, of), Value::Map(entries)) => {
            let name = |key| match typed(keys, key) {
                Json::String(text) => text,
                other => other.to_string(),
            };
            entries.iter().map(|(key, value)| (name(key), typed(of, value))).collect()
        }
        (Kind::Record(record), Value::Record(values)) => {
            let fields = record.fields.iter().zip(values.iter());
            fields.map(|(field, value)| (&*field.name, typed(&field.ty, value))).collect()
        }
        (_, &Value::Number(n)) => number(n),
        (_, &Value::Vector(v)) => vector(v),
        (_, Value::Boolean(flag)) => json!(flag),
        (_, Value::Text(text)) => json!(text),
        (_, Value::Entity(id)) => json!(id),
        (_, Value::Player(id)) => json!(id),
        _ => Json::Null,
    }
}

pub(crate) fn vector(vector: glamx::Vec3) -> Json {
    vector.to_array().into_iter().map(|part| number(part.into())).collect()
}
