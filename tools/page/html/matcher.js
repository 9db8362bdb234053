// Runs regular expressions in a worker. Some patterns backtrack for hours, and only a worker can be
// stopped in the middle of one.
/* exported Matcher */
'use strict';

const PATIENCE_MS = 700;

// The worker's whole program. It answers with the first expression that matches any subject.
function serveMatches() {
  let subjects;
  self.onmessage = ({data}) => {
    subjects = data.subjects || subjects;
    self.postMessage('started');
    for (const [index, regex] of data.regexes.entries()) {
      const matches = subjects.map(subject => regex.test(subject));
      if (matches.includes(true)) return self.postMessage({index, matches});
    }
    return self.postMessage({index: -1, matches: []});
  };
}

class Matcher {
  constructor(subjects) {
    const program = new Blob([`(${serveMatches})();`], {type: 'text/javascript'});
    Object.assign(this, {subjects, program: URL.createObjectURL(program), worker: null});
  }

  // Calls one of the two functions later, unless another run or `cancel` comes first.
  run(regexes, onAnswer, onRefusal) {
    this.cancel();
    const subjects = this.worker ? null : this.subjects;
    const refuse = reason => {
      this.cancel();
      onRefusal(reason);
    };
    this.isBusy = true;
    this.worker = this.worker || new Worker(this.program);
    this.worker.onerror = () => refuse('This browser does not let the page run a search.');
    this.worker.onmessage = ({data}) => {
      clearTimeout(this.timer);
      if (data === 'started') {
        this.timer = setTimeout(refuse, PATIENCE_MS,
          'This pattern takes too long. Try it without a repetition inside a repetition.');
      } else {
        this.isBusy = false;
        onAnswer(data);
      }
    };
    this.worker.postMessage({subjects, regexes});
  }

  cancel() {
    if (!this.isBusy) return;
    clearTimeout(this.timer);
    Object.assign(this.worker, {onmessage: null, onerror: null}).terminate();
    Object.assign(this, {worker: null, isBusy: false});
  }
}
