// Makes projects, each with a history and a report: node projects.js FOLDER NAME...
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");

const HOSTILE = `</script><img src=x onerror="document.title='run'"><!-- '&amp; {{ 7 * 7 }}`;

class Project {
  constructor(root) {
    this.root = root;
    this.write("pytest.ini", "[pytest]\npythonpath = .\n");
    this.write(".utf/utf-config.yaml", "");
    this.write("shop.py", "def total(prices, discount=0):\n    return sum(prices) - discount\n");
  }

  write(file, text) {
    fs.mkdirSync(path.dirname(path.join(this.root, file)), { recursive: true });
    fs.writeFileSync(path.join(this.root, file), text);
  }

  requirements(texts) {
    this.write("requirements.md", texts.map((text, index) => `- REQ-${index + 1}: ${text}\n`).join(""));
  }

  tests(name, ...tests) {
    this.write(`tests/test_${name}.py`, ["import os\n\nimport pytest\nfrom shop import total\n", ...tests].join("\n\n"));
  }

  command(exits, program, args, env = {}) {
    const ran = spawnSync(program, args, { cwd: this.root, env: { ...process.env, ...env }, maxBuffer: Infinity });
    if (!exits.includes(ran.status)) throw new Error(`${program} ${args}: ${ran.error ?? ran.stdout + ran.stderr}`);
  }

  run(env) {
    this.command([0, 1], "pytest", ["-q", "--tb=line", "--assert=plain", "--junit-xml=results.xml"], env);
    this.command([0, 1], "utf", ["import", "results.xml"]);
  }

  report(exit = 0) {
    this.command([exit], "utf", ["report"]);
  }
}

function test(name, id, requirement, code, sections = {}) {
  const topic = name.replaceAll("_", " ");
  const block = Object.entries({
    WHY: `Customers are charged the wrong amount unless the ${topic}.`,
    REQ: requirement,
    HOW: `GIVEN a cart whose lines have known prices WHEN its total is asked for THEN it shows that the ${topic}.`,
    COV: "Line coverage of shop.total, about 40% of the module",
    OUT: "The amount due is exact, and the lines of the cart are left unchanged.",
    GAP: "Does not cover other currencies, or carts with very many lines.",
    MEAN: `Meaningful: no other test checks that the ${topic}.`,
    ...sections,
  });
  const lines = [`# --- TC-${id} ---`, ...block.map(([label, text]) => `# ${label}: ${text}`), code];
  return `def test_${name}():\n${lines.map((line) => `    ${line}\n`).join("")}`;
}

const sum = test("total_is_the_sum", "CART-001", "REQ-1", "assert total([2, 3]) == 5");

const projects = {
  mixed(project) {
    const requirements = [
      "The total of a cart is the sum of its lines.",
      "A discount is taken off the total.",
      "A discount never makes the total negative.",
      "An order is refunded in full within 30 days.",
      "Delivery is free for orders over 50.",
      "A receipt shows the tax on each line.",
      "Card numbers are never written to a log.",
    ];
    project.requirements(requirements);
    project.tests(
      "cart",
      sum,
      test("empty_cart_costs_nothing", "CART-002", "REQ-1", "assert total([]) == 0", { GAP: "Only one case." }),
      test("order_of_lines_is_ignored", "CART-003", "REQ-1", 'assert total([3, 2]) == int(os.getenv("DUE", "5"))'),
    );
    const discounts = [
      test("discount_is_subtracted", "DISC-001", "REQ-2", "assert total([9], discount=4) == 5"),
      test("whole_price_can_be_waived", "DISC-002", "REQ-2, REQ-3", "assert total([4], discount=4) == 0"),
    ];
    project.tests("discounts", ...discounts);
    project.run({ DUE: "6" });
    project.run();
    const floor = 'assert total([2], discount=5) == 0, "the shop owes the customer 3"';
    project.tests("discounts", ...discounts, test("total_stops_at_zero", "DISC-003", "REQ-3", floor));
    project.run();
    const skip = '@pytest.mark.skip(reason="the tax service is not ready")\n';
    project.tests(
      "orders",
      test("refund_is_complete", "ORDER-001", "REQ-4", "assert True", { COV: "The refund path", OUT: "It works." }),
      test("delivery_is_free", "ORDER-002", "REQ-5", "assert total([60]) == 60"),
      skip + test("receipt_shows_tax", "ORDER-003", "REQ-6", "assert total([10, 2]) == 12"),
      "def test_single_line():\n    assert total([7]) == 7\n",
    );
    project.run();
    project.requirements(requirements.with(4, "Delivery is free for orders over 75."));
    project.report();
  },

  sound(project) {
    project.requirements(["The total of a cart is the sum of its lines."]);
    project.tests("cart", sum);
    project.run();
    project.report();
  },

  // Its one requirement is verified, but a test that cites nothing fails.
  loose(project) {
    project.requirements(["The total of a cart is the sum of its lines."]);
    project.tests("cart", sum, "def test_rounding():\n    assert total([0.1, 0.2]) == 0.3\n");
    project.run();
    project.report();
  },

  // Its requirements are verified, one of them by a test that no sabotage fails.
  measured(project) {
    project.requirements(["The total of a cart is the sum of its lines.", "Delivery is free for orders over 50."]);
    project.write("delivery.py", "def fee(due):\n    if due > 50:\n        return 0\n    return 5\n");
    project.tests("cart", sum);
    const loose = test("fee_is_fair", "FEE-001", "REQ-2", "assert fee(60) != 99");
    project.tests("delivery", "from delivery import fee\n", loose);
    project.command([0], "utf", ["run", "--coverage"]);
    project.command([1], "utf", ["prove"]);
    project.command([1], "utf", ["mutate", "delivery.py"]);
    project.report();
    fs.cpSync(project.root, `${project.root}-changed`, { recursive: true });
    const changed = new Project(`${project.root}-changed`);
    changed.write("delivery.py", "def fee(due):\n    return 0\n");
    changed.report();
  },

  hostile(project) {
    const literal = JSON.stringify(HOSTILE);
    project.write(".utf/requirements/list.txt", `REQ-1: ${HOSTILE}\n`);
    const code = `assert total([1]) == 2, ${literal}`;
    project.tests("<b>&'x", test("text_is_kept", "TEXT-001", "REQ-1", code, { GAP: `${HOSTILE} \x07 \u202e end` }));
    project.write("tests/test_made.py", `import pytest\n\nglobals()["test_made"] = lambda: pytest.fail(${literal})\n`);
    project.run();
    project.write("tests/test_<i>.py", "#".repeat(9 << 20));
    project.report(3);
  },

  large(project) {
    project.requirements(Array.from({ length: 1000 }, (_, index) => `The total is right for price list ${index + 1}.`));
    for (let file = 0; file < 200; file++) {
      const tests = Array.from({ length: 50 }, (_, index) => {
        const number = file * 50 + index + 1;
        const code = `assert total([${number}, 1]) == ${number % 500 ? number + 1 : 0}`;
        const sections = number % (file + 2) ? {} : { GAP: "Only one case." };
        const id = `BULK-${String(number).padStart(5, "0")}`;
        return test(`total_holds_for_price_${number}`, id, `REQ-${Math.ceil(number / 10)}`, code, sections);
      });
      project.tests(`prices_${file}`, ...tests);
    }
    project.run();
    project.report();
  },
};

module.exports = { HOSTILE };

if (require.main === module) {
  const [folder, ...names] = process.argv.slice(2);
  for (const name of names) projects[name](new Project(path.join(folder, name)));
}
