import { indent, wrap } from './text';

export interface Section {
  heading: string;
  body: string;
}

interface CodeBlock {
  language: string;
  code: string;
  /** The text between the block before and this one. */
  lead: string;
}

/** The `##` sections of a page. */
export function sectionsOf(markdown: string): Section[] {
  return markdown
    .split(/^## /m)
    .slice(1)
    .map((section) => {
      const [heading, ...lines] = section.split('\n');
      return { heading: heading.trim(), body: lines.join('\n').trim() };
    });
}

export function codeBlocksOf(markdown: string): CodeBlock[] {
  const blocks = markdown.matchAll(/([^]*?)^```(\w*)\n([^]*?)^```$/gm);
  return [...blocks].map(([, lead, language, code]) => ({ language, code, lead: lead.trim() }));
}

/** A page for the terminal: paragraphs refilled to its width, code as it is, no mark-up. */
export function asPlainText(markdown: string): string {
  const parts = markdown.split(/^```\w*\n/m).map((part, index) => {
    if (index % 2 === 1) return indent(part.trimEnd());
    const prose = part.replace(/^#+ |\*\*/gm, '').replace(/\[([^\]]+)\]\([^)]+\)/g, '$1');
    return wrap(prose.replace(/(?<=.)\n *(?=\S)(?!- |\d+\. |\|)/g, ' ').trim());
  });
  return parts.filter(Boolean).join('\n\n');
}
