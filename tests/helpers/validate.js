// Prints the errors that Khronos's validator finds in a glTF file, as a JSON array.
const fs = require("fs");
const path = require("path");
const validator = require("gltf-validator");

const file = process.argv[2];
const read = (name) => new Uint8Array(fs.readFileSync(name));
const options = {
  maxIssues: 0,
  externalResourceFunction: async (uri) =>
    read(path.resolve(path.dirname(file), decodeURIComponent(uri))),
};

validator.validateBytes(read(file), options).then((report) => {
  console.log(JSON.stringify(report.issues.messages.filter((issue) => issue.severity === 0)));
});
