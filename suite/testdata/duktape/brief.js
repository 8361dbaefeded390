// A little of much of the interpreter.
var state = 1, results = [];
function random(limit) {
  state = (state * 75 + 74) % 65537;
  return state % limit;
}

var numbers = [], counts = {};
for (var i = 0; i < 500; i++) {
  numbers.push(random(60000) / 7);
  counts['k' + random(50)] = i << 24 >>> 3;
}
numbers.sort(function (a, b) { return a - b; });
results.push(numbers[250].toFixed(9), numbers[499].toString(36), Math.pow(numbers[9], 1.5).toExponential(8));

var text = JSON.stringify(JSON.parse(JSON.stringify(counts)));
results.push(text.replace(/k(\d+)/g, function (all, digits) { return (+digits).toString(16); }).toUpperCase());
results.push(encodeURIComponent('\u00e9\u4e2d'), Duktape.enc('base64', text.slice(0, 40)));
results.push(new Date(1234567890123).toISOString(), parseFloat('6.02214076e23'));

var view = new DataView(new ArrayBuffer(16));
view.setFloat64(3, -Math.PI);
results.push(view.getUint32(5), view.getInt16(3, true));

for (i = 0; i < 50; i++) {
  try {
    null[i]();
  } catch (error) {
    state += error.message.length;
  } finally {
    Duktape.gc();
  }
}
var thread = new Duktape.Thread(function (n) { return Duktape.Thread.yield(n + 1); });
results.push(state, Duktape.Thread.resume(thread, 41), eval('(function f(n) { return n < 2 ? n : f(n - 1) + f(n - 2); })(16)'));
results.join('\n');
