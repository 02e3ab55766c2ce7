/** What a pane shows when it has no content to show: empty, loading, failed or stale. */

import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, FileQuestion, Info, type LucideIcon, RotateCw, TriangleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { asError, place } from "../api/errors";
import type { StudioError } from "../api/generated";
import { capitalised, size } from "../lib/words";
import type { Tone } from "./Badges";
import { Button } from "./Button";
import { Message } from "./Text";

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  tone?: Tone;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, tone = "plain", actions, children }: EmptyProps) {
  return (
    <div className="empty" data-tone={tone}>
      <Icon />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export const NotText = ({ bytes }: { bytes: number }) => (
  <Empty icon={FileQuestion} title="This file cannot be shown">
    It is not text, or it is too large ({size(bytes)}).
  </Empty>
);

export function Loading() {
  return (
    <div className="skeleton" role="status" aria-label="Loading" aria-busy>
      <span />
      <span />
      <span />
      <span />
      <span />
    </div>
  );
}

const BANNER_ICONS: Partial<Record<Tone, LucideIcon>> = { bad: CircleAlert, warn: TriangleAlert, good: CircleCheck };

interface BannerProps {
  tone: Tone;
  icon?: LucideIcon;
  action?: ReactNode;
  children: ReactNode;
}

export function Banner({ tone, icon: Icon = BANNER_ICONS[tone] ?? Info, action, children }: BannerProps) {
  return (
    <div className="banner" data-tone={tone} role={tone === "bad" ? "alert" : "status"}>
      <Icon />
      <div className="grow">{children}</div>
      {action}
    </div>
  );
}

export function ErrorText({ error }: { error: StudioError }) {
  return (
    <>
      {error.file && <code>{place(error)}: </code>}
      <Message text={error.file ? error.message : capitalised(error.message)} />
      {error.hint && (
        <span className="soft prose">
          {"\n"}
          <Message text={error.hint} />
        </span>
      )}
    </>
  );
}

export function ErrorNote({ error, action }: { error: StudioError; action?: ReactNode }) {
  return (
    <Banner tone="bad" action={action}>
      <ErrorText error={error} />
    </Banner>
  );
}

export function Failure({ error, retry }: { error: StudioError; retry: () => void }) {
  const again = (
    <Button icon={RotateCw} onPress={retry}>
      Try again
    </Button>
  );
  return (
    <Empty icon={CircleAlert} tone="bad" title="This could not be shown" actions={again}>
      <ErrorText error={error} />
    </Empty>
  );
}

/** Shows a query's data, or its loading or error state. */
export function Loaded<T>({
  query,
  children,
}: {
  query: UseQueryResult<T, StudioError>;
  children: (data: T) => ReactNode;
}) {
  if (query.error) return <Failure error={query.error} retry={query.refetch} />;
  return query.data === undefined ? <Loading /> : children(query.data);
}

/** Keeps a fault in one screen from blanking the window. */
export class Boundary extends Component<{ children: ReactNode }, { error?: StudioError }> {
  state: { error?: StudioError } = {};

  static getDerivedStateFromError(thrown: unknown) {
    return { error: asError(thrown) };
  }

  render() {
    const { error } = this.state;
    return error ? <Failure error={error} retry={() => this.setState({ error: undefined })} /> : this.props.children;
  }
}
