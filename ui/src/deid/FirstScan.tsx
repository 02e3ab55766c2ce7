import { useState } from "react";
import { useJob } from "../api/jobs";
import { reporting } from "../api/queries";
import { call } from "../api/shell";
import { TextField } from "../components/Fields";
import { JobProgress } from "../components/JobProgress";
import { Scroll, Section } from "../components/Layout";
import { useNextStep } from "../shell/nextStep";
import { scan, topicOf } from "./decisions";
import { KINDS } from "./kinds";

export const TERMS_HINT =
  "One to a line, or paste a column from a spreadsheet. Each is found in every spelling: AcmePay, acme_pay, ACME-PAY.";

const FOUND_UNASKED = [
  "secret",
  "person",
  "company",
  "email",
  "host",
  "ip-address",
  "cloud-account",
  "card",
  "phone",
  "link",
  "private-dependency",
  "image",
] as const;

export function FirstScan({ name }: { name: string }) {
  const [text, setText] = useState("");
  const job = useJob(topicOf(name));
  const run = reporting(async () => scan(name, await call("deid_parse_terms", { text })));
  useNextStep({ title: "Scan", pending: job !== undefined, run });
  return (
    <Scroll label="Before the scan">
      <div className="page narrow">
        <div className="stack tight">
          <h2 className="headline">What would give your company away?</h2>
          <p className="soft">
            List the names that only you would know: products, customers, code names. Nothing is changed until you have
            seen each finding, and you can add more at any time.
          </p>
        </div>
        <TextField mono autoFocus label="Terms" rows={6} hint={TERMS_HINT} value={text} onChange={setText} />
        {job && <JobProgress job={job} />}
        <Section title="Found without being asked" note="in code, history, manifests, archives and documents">
          <ul className="found soft">
            {FOUND_UNASKED.map((kind) => KINDS[kind]).map(({ label, icon: Icon }) => (
              <li key={label} className="row">
                <Icon className="faint" />
                {label}
              </li>
            ))}
          </ul>
        </Section>
      </div>
    </Scroll>
  );
}
