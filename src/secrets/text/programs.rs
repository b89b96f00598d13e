//! Which arguments of well-known programs are credentials, where no flag's name says so.

/// What an argument holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Password,
    /// A password that counts only when it is joined to its flag. `mysql -p shop` asks for one, and opens `shop`.
    JoinedPassword,
    /// A password in many programs and something else in others, so its look decides.
    PerhapsPassword,
    /// A user and a password with this sign between them.
    Login(char),
    Cookies,
}

/// A program whose arguments are being read.
#[derive(Clone, Copy)]
pub struct Program {
    pub flags: &'static [(&'static str, Holds)],
    /// Arguments without a flag are credentials if they could be.
    pub takes_bare_secrets: bool,
}

impl Program {
    pub const UNKNOWN: Self = Self::with_flags(&[]);

    /// An unknown program that has been given a user with `-u`.
    pub const WITH_USER: Self = Self::with_flags(&[
        ("-p", Holds::PerhapsPassword),
        ("-P", Holds::PerhapsPassword),
    ]);

    const fn with_flags(flags: &'static [(&'static str, Holds)]) -> Self {
        Self {
            flags,
            takes_bare_secrets: false,
        }
    }

    pub fn is_unknown(self) -> bool {
        self.flags.is_empty() && !self.takes_bare_secrets
    }

    /// The program or subcommand that `word` names, if it matters for what follows.
    pub fn named(word: &str) -> Option<Self> {
        use Holds::{Cookies, JoinedPassword, Login, Password};
        let last_slash = word.bytes().rposition(|byte| byte == b'/');
        let name = &word[last_slash.map_or(0, |slash| slash + 1)..];
        let flags: &[(&str, Holds)] = match name.strip_suffix(".exe").unwrap_or(name) {
            "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mysqlsh" | "mariadb"
            | "mariadb-dump" | "7z" | "7za" | "rar" | "unrar" => &[("-p", JoinedPassword)],
            "sshpass" | "mongo" | "mongosh" | "mongodump" | "mongorestore" | "mongoexport"
            | "mongoimport" | "cqlsh" | "cypher-shell" | "twine" | "rabbitmqadmin" | "beeline" => {
                &[("-p", Password)]
            }
            "sqlcmd" | "bcp" | "osql" | "isql" | "tsql" | "zip" | "unzip" | "ipmitool"
            | "mosquitto_pub" | "mosquitto_sub" => &[("-P", Password)],
            "redis-cli" | "valkey-cli" | "keydb-cli" | "redis-benchmark" => &[("-a", Password)],
            "ldapsearch"
            | "ldapadd"
            | "ldapmodify"
            | "ldapdelete"
            | "ldapwhoami"
            | "add-generic-password"
            | "add-internet-password" => &[("-w", Password)],
            "unlock-keychain" | "create-keychain" => &[("-p", Password)],
            "plink" | "pscp" => &[("-pw", Password)],
            "ssh-keygen" => &[("-N", Password), ("-P", Password)],
            "openssl" | "nuget" => &[("-k", Password)],
            "curl" => &[
                ("-b", Cookies),
                ("-u", Login(':')),
                ("-U", Login(':')),
                ("--proxy-user", Login(':')),
            ],
            "http" | "https" | "xh" => &[("-a", Login(':'))],
            "smbclient" | "rpcclient" => &[("-U", Login('%'))],
            "lftp" => &[("-u", Login(','))],
            "secret" => &[("-b", Password), ("--body", Password)],
            // `docker login`, `az login`, `helm registry login` and many more.
            "login" => &[("-p", Password)],
            "htpasswd"
            | "add_user"
            | "change_password"
            | "ConvertTo-SecureString"
            | "AUTH"
            | "mc"
            | "net"
            | "xfreerdp"
            | "sqlplus"
            | "IDENTIFIED" => {
                return Some(Self {
                    flags: &[],
                    takes_bare_secrets: true,
                });
            }
            // These follow `sshpass`, and their `-p` is a port.
            "ssh" | "scp" | "sftp" | "rsync" => &[],
            _ => return None,
        };
        Some(Self::with_flags(flags))
    }
}
