// Starts the page.
/* global NEW, OLD, Profile, Report, byId, showText, unpackerOf */
'use strict';

function toggleTheme() {
  const {dataset} = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  dataset.theme = (dataset.theme || system) === 'dark' ? 'light' : 'dark';
}

function focusSearchOnSlash(event) {
  if (event.key !== '/' || event.target === byId('search')) return;
  event.preventDefault();
  byId('search').focus();
}

async function start() {
  const facts = JSON.parse(byId('profile').textContent);
  const title = facts.sides[NEW].title +
    (facts.sides[OLD] ? ` against ${facts.sides[OLD].title}` : '');
  byId('title').textContent = title;
  document.title = `${title} – heap profile`;
  byId('theme').addEventListener('click', toggleTheme);
  document.addEventListener('keydown', focusSearchOnSlash);
  const profile = new Profile(facts, await unpackerOf(facts.packed));
  document.querySelector('main').hidden = false;
  new Report(profile);
  showText('status', profile.count ? '' : 'There are no contexts to show.');
  performance.mark('ready');
}

start().catch(error => showText('status', `This page could not be shown: ${error}`));
