//! An archive as serde sees it. Its members are offered anew when it is read, so no input can give an
//! archive in which one member beats another.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use skyline_core::{Column, Relation};

use super::{Archive, Objective};

#[derive(Deserialize, Serialize)]
#[serde(rename = "Archive")]
struct Stored<Values, T> {
    columns: Vec<Column>,
    members: Vec<Member<Values, T>>,
}

#[derive(Deserialize, Serialize)]
struct Member<Values, T> {
    values: Values,
    item: T,
}

impl<T: Serialize, V: Objective + Serialize> Serialize for Archive<T, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let members = self.iter().map(|(values, item)| Member { values, item }).collect();
        Stored { columns: self.relation.columns().into(), members }.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>, V: Objective + Deserialize<'de>> Deserialize<'de> for Archive<T, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored::<Vec<V>, T> { columns, members } = Stored::deserialize(deserializer)?;
        let mut archive = Self::new(Relation::pareto(columns)).map_err(D::Error::custom)?;
        for Member { values, item } in members {
            archive.add(&values, item).map_err(D::Error::custom)?;
        }
        Ok(archive)
    }
}
