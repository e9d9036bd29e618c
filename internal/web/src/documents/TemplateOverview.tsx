import { FlaskConical } from "lucide-react";
import { useAction } from "../api/hooks";
import { CheckList } from "../execution/CheckList";
import { May } from "../session/session";
import { Button } from "../ui/Button";
import { Facts, Section } from "../ui/Page";
import { ErrorNotice } from "../ui/States";
import type { Subject, TemplateDefinition } from "./families";
import { Pins } from "./PinLink";
import { TemplateBody } from "./TemplateBody";

export default function TemplateOverview({ id, document }: Subject) {
  const template = document.definition as TemplateDefinition;
  const tests = useAction("templates_run_tests");
  const runTests = (
    <Button icon={FlaskConical} busy={tests.isPending} onClick={() => tests.mutate({ id, version: document.version })}>
      Run the tests
    </Button>
  );
  return (
    <>
      <Facts
        of={{
          Type: template.library ? "library of macros" : (template.type ?? "sql"),
          Dialect: template.dialect,
          Imports: template.imports && <Pins kind="Template" pins={template.imports} />,
        }}
      />
      <TemplateBody template={template} />
      {template.tests && (
        <May to="templates_run_tests">
          <Section title="Tests" actions={runTests}>
            <ErrorNotice error={tests.error} />
            <CheckList checks={tests.data?.checks ?? document.checks ?? []} />
          </Section>
        </May>
      )}
    </>
  );
}
