//! Looks at the data folder, the database and the master key, and writes to none of them.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rustix::fs::{Access, access, statvfs};
use toolyard_store::{Config, Inspection, SCHEMA_VERSION};

use super::Finding::{self, Fault, Good, Warning};

/// Below this, one installation of packages may fill the disk.
const LITTLE_ROOM_MIB: u64 = 256;

pub async fn examine(config: &Config) -> Vec<Finding> {
    let mut findings = vec![folder(&config.data_dir)];
    match Inspection::begin(config).await {
        Ok(Some(mut inspection)) => {
            findings.push(content(config, &mut inspection).await);
            findings.push(key(config, Some(&inspection.key_fingerprint)));
            inspection.close().await;
        }
        Ok(None) => {
            findings.push(Warning(format!("{} The first start makes one.", config.no_database())));
            findings.push(key(config, None));
        }
        Err(error) => findings.push(Fault(format!(
            "{error}\nCheck --data-dir and --database-url, and that this user may open the \
             database. If it is damaged, restore a backup."
        ))),
    }
    findings
}

fn folder(data_dir: &Path) -> Finding {
    let name = data_dir.display();
    let nearest = data_dir.ancestors().find(|folder| folder.exists()).unwrap_or(data_dir);
    if !nearest.is_dir() || access(nearest, Access::WRITE_OK | Access::EXEC_OK).is_err() {
        return Fault(format!(
            "This user cannot write to {name}. Change its owner, or --data-dir."
        ));
    }
    match statvfs(nearest).map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize) >> 20) {
        Ok(0) => Fault(format!("The disk of {name} is full. Make room on it.")),
        Ok(free @ ..LITTLE_ROOM_MIB) => {
            Warning(format!("The disk of {name} has only {free} MiB free. Make room on it."))
        }
        Ok(free) => Good(format!("The data folder {name} has {free} MiB free.")),
        Err(error) => Warning(format!("The room in {name} is unknown: {error}. Check its disk.")),
    }
}

async fn content(config: &Config, inspection: &mut Inspection) -> Finding {
    let (place, version) = (config.database_name(), inspection.schema_version);
    match inspection.check().await {
        Err(error) => Fault(format!("{place} is damaged. Restore a backup.\n{error}")),
        Ok(()) if version < SCHEMA_VERSION => Warning(format!(
            "{place} has schema {version}, which the next start migrates to {SCHEMA_VERSION}. \
             Back it up first."
        )),
        Ok(()) => Good(format!("{place} can be read, and has the current schema ({version}).")),
    }
}

fn key(config: &Config, fingerprint: Option<&str>) -> Finding {
    let file = config.key_file();
    let is_shared = file.metadata().is_ok_and(|file| file.permissions().mode() & 0o077 != 0);
    match config.check_key(fingerprint) {
        Err(error) => Fault(error.to_string()),
        Ok(()) if is_shared => {
            Warning(format!("Other users may read {}. Run chmod 600 on it.", file.display()))
        }
        Ok(()) if fingerprint.is_some() => Good("The master key fits the database.".into()),
        Ok(()) => Good("The master key is chosen at the first start.".into()),
    }
}
