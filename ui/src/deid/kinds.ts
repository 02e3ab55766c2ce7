import {
  AtSign,
  Braces,
  Building2,
  Check,
  CircleDashed,
  Cloud,
  Copyright,
  CreditCard,
  FileQuestion,
  GitCommitHorizontal,
  Globe,
  IdCard,
  Image,
  KeyRound,
  Landmark,
  Library,
  Link,
  type LucideIcon,
  Mail,
  Network,
  Package,
  Phone,
  Regex,
  Replace,
  ScanSearch,
  Server,
  Tag,
  Trash2,
  User,
} from "lucide-react";
import type { Decision, PrivateKind } from "../api/generated";
import type { Look } from "../components/Badges";

export const KINDS: Record<PrivateKind, { label: string; icon: LucideIcon }> = {
  term: { label: "Your term", icon: Tag },
  secret: { label: "Secret", icon: KeyRound },
  person: { label: "Person", icon: User },
  handle: { label: "Handle", icon: AtSign },
  email: { label: "E-mail address", icon: Mail },
  company: { label: "Company or product", icon: Building2 },
  domain: { label: "Domain", icon: Globe },
  host: { label: "Internal host", icon: Server },
  "ip-address": { label: "IP address", icon: Network },
  phone: { label: "Phone number", icon: Phone },
  card: { label: "Card number", icon: CreditCard },
  "bank-account": { label: "Bank account", icon: Landmark },
  "national-id": { label: "National id", icon: IdCard },
  "cloud-account": { label: "Cloud account", icon: Cloud },
  link: { label: "Link", icon: Link },
  commit: { label: "Commit id", icon: GitCommitHorizontal },
  pattern: { label: "Your pattern", icon: Regex },
  "private-dependency": { label: "Private dependency", icon: Package },
  "near-match": { label: "Near match", icon: ScanSearch },
  "third-party": { label: "Third party", icon: Library },
  notice: { label: "Legal notice", icon: Copyright },
  placeholder: { label: "Placeholder", icon: Braces },
  image: { label: "Image", icon: Image },
  unreadable: { label: "Unreadable file", icon: FileQuestion },
};

export const DECISIONS: Record<Decision, Look & { verb: string; key: string }> = {
  replace: { verb: "Replace", label: "Replaced", key: "r", tone: "good", icon: Replace },
  keep: { verb: "Keep", label: "Kept", key: "k", tone: "info", icon: Check },
  drop: { verb: "Drop", label: "Dropped", key: "d", tone: "bad", icon: Trash2 },
};

export const ALL_DECISIONS = Object.keys(DECISIONS) as Decision[];

export const NOT_DECIDED: Look = { label: "Undecided", tone: "plain", icon: CircleDashed };

/** A whole file, which is blanked where text would be replaced. */
export const isFile = (kind: PrivateKind) => kind === "image" || kind === "unreadable";

export const verbOf = (decision: Decision, kind: PrivateKind) =>
  decision === "replace" && isFile(kind) ? "Blank" : DECISIONS[decision].verb;
