// The class at a glance: a row for each student, and a column for each kata.
import type { Status } from '../../../harness/course/verdict';
import { type Html, html } from '../../../harness/views/html';
import { type Grades, type KataGrade, type StudentGrade, wasAttempted } from '../student';

const statusLabels: Partial<Record<Status, string>> = {
  'not-started': 'stub',
  missing: 'no file',
  error: 'error',
};

/** Where the report shows a student, or one of their katas. Both count from 0. */
export function addressOf(row: number, column?: number): string {
  return `#student-${row + 1}${column === undefined ? '' : `/kata-${column + 1}`}`;
}

export function nameHtml({ name, id }: StudentGrade): Html {
  return html`<bdi>${name}</bdi> <small class="quiet">${id}</small>`;
}

export function shadeOf(grade: KataGrade): string {
  if (grade.score === 0) return wasAttempted(grade) ? 'zero' : 'absent';
  if (grade.score >= grade.maxScore) return 'full';
  return grade.score >= grade.maxScore / 2 ? 'high' : 'low';
}

function labelOf({ verdict, score }: KataGrade): string {
  if (verdict.status === 'timeout') return `${score} ∞`;
  return (score === 0 && statusLabels[verdict.status]) || String(score);
}

/** The name is the row's one stop for the Tab key. The student's view leads on to each kata. */
function studentRow(student: StudentGrade, row: number, toReview: number): Html {
  const cells = student.katas.map((grade, column) => {
    const rank = wasAttempted(grade) ? grade.score : grade.score || -1;
    // prettier-ignore
    return html`<td data-sort="${rank}"><a class="cell ${shadeOf(grade)}" href="${addressOf(row, column)}" tabindex="-1">${labelOf(grade)}</a></td>`;
  });
  return html`<tr data-name="${student.name} ${student.id}">
    <th scope="row" data-sort="${student.name}">
      <a href="${addressOf(row)}">${nameHtml(student)}</a>
    </th>
    <td class="total" data-sort="${student.score}">${student.score}</td>
    <td class="flags" data-sort="${toReview}">${toReview > 0 && `⚑ ${toReview}`}</td>
    ${cells}
  </tr>`;
}

/** `toReview` counts the things to look at for each student. */
export function classView({ assignment, students }: Grades, toReview: readonly number[]): Html {
  return html`<p class="legend">
      <span class="cell full">full points</span> <span class="cell high">half or more</span>
      <span class="cell low">under half</span> <span class="cell zero">nothing</span>
      <span class="cell absent">not attempted</span>
      <span class="quiet">∞ had to be stopped</span>
    </p>
    <div class="panel wide">
      <table class="map">
        <thead>
          <tr>
            <th><button>Student</button></th>
            <th class="total"><button>Total</button></th>
            <th class="kata"><button>To review</button></th>
            ${assignment.katas.map(({ title }) => html`<th class="kata"><button>${title}</button></th>`)}
          </tr>
        </thead>
        <tbody>
          ${students.map((student, row) => studentRow(student, row, toReview[row]))}
        </tbody>
      </table>
    </div>`;
}
