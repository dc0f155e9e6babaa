"""The pages of a graded class: feedback for each student, a page for staff, and a leaderboard to post."""

from cudalab.base.writing import write_whole
from cudalab.classroom.marks import marked_answers
from cudalab.classroom.pages.feedback import FeedbackFolder
from cudalab.classroom.pages.leaderboard import pseudonyms
from cudalab.classroom.pages.summary import REVIEW_KINDS, LabSummary
from cudalab.classroom.store import Store
from cudalab.reports import html


def write_pages(store: Store) -> None:
    """Reads one student's records at a time."""
    assignment = store.assignment()
    feedback = FeedbackFolder(store.folder / "feedback", assignment.students)
    pseudonym_of = pseudonyms(assignment.students, assignment.seed)
    summaries = [LabSummary(lab) for lab in assignment.labs]
    rows = []
    for marks, answers in marked_answers(store):
        student = marks.student
        feedback.write(marks, answers, pseudonym_of[student.id])
        for summary in summaries:
            summary.add(student, answers[summary.lab.id], marks.labs[summary.lab.id], pseudonym_of[student.id])
        rows.append((marks, {lab: answer.hand_in.problem for lab, answer in answers.items()}))
    feedback.remove_leavers()

    boards = [(summary.lab, summary.boards) for summary in summaries]
    leaderboard = html.page("classroom/leaderboard.html", labs=boards, device=assignment.device)
    write_whole(store.folder / "leaderboard.html", leaderboard)
    for_staff = html.page(
        "classroom/class.html",
        summaries=summaries,
        rows=rows,
        review_kinds=REVIEW_KINDS,
        strays=assignment.strays,
        device=assignment.device,
        is_withheld=feedback.names_a_classmate,
    )
    write_whole(store.folder / "class.html", for_staff)
