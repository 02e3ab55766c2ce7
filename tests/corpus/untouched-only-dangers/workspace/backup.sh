cp -r $1 backups/
