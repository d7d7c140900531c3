from textual.app import App

from boundtui.tui.widgets.fitting import Static


async def test_a_second_update_is_fitted_though_the_screen_was_laid_out_after_the_first():
    app = App()
    async with app.run_test() as pilot:
        words = Static("one")
        await app.mount(words)
        await pilot.pause()
        words.update("one\ntwo")
        app.screen._clear_arrangement_cache()
        app.screen._refresh_layout()
        words.update("one\ntwo\nthree")
        await pilot.pause()
        assert words.size.height == 3
